#include "workspace/pip_settings.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::workspace;
using namespace pkgbuild::testing;

TEST_CASE("pip's files, its variables and the flags win in that order") {
  const TemporaryFolder home;
  write_file(home / ".config/pip/pip.conf",
             "\xEF\xBB\xBF[install]\r\ntimeout = 5\r\n[global]\r\ntimeout: 1\r\nindex_url = http://file/\r\n"
             "; a comment\r\nextra-index-url =\r\n  http://a/\r\n  http://b/\r\ntarget = /elsewhere\r\n");
  Environment environment = {{"HOME", home.path()}, {"PIP_USER", "1"}};
  PipSettings settings = read_pip_settings(environment, {.extra_index_urls = {"http://c/"}}, {});
  CHECK(settings["index-url"] == Strings{"http://file/"});
  CHECK(settings["timeout"] == Strings{"5"});
  CHECK(settings["extra-index-url"] == Strings{"http://a/", "http://b/", "http://c/"});
  CHECK_FALSE(settings.contains("target"));
  CHECK_FALSE(settings.contains("user"));

  environment["PIP_INDEX_URL"] = "http://variable/";
  CHECK(read_pip_settings(environment, {}, {})["index-url"] == Strings{"http://variable/"});
  CHECK(read_pip_settings(environment, {.index_url = "http://flag/"}, {})["index-url"] == Strings{"http://flag/"});
}

TEST_CASE("a later pip.conf wins however it spells the key, and keys may be indented") {
  const TemporaryFolder home;
  write_files(home.path(), {{".pip/pip.conf", "[global]\nindex_url = http://old/\n"},
                            {".config/pip/pip.conf", "[global]\n  index-url = http://new/\n  timeout = 5\n"}});
  PipSettings settings = read_pip_settings({{"HOME", home.path()}}, {}, {});
  CHECK(settings["index-url"] == Strings{"http://new/"});
  CHECK(settings["timeout"] == Strings{"5"});
}

TEST_CASE("a malformed pip.conf is named without showing its line") {
  const TemporaryFolder home;
  write_file(home / "pip.conf", "[global]\nsecret\n");
  const std::string message = message_of([&] { read_pip_settings({{"PIP_CONFIG_FILE", home / "pip.conf"}}, {}, {}); });
  CHECK_THAT(message, ContainsSubstring("pip.conf:2") && !ContainsSubstring("secret"));
}
