#include "pkgbuild/channel/destination.hpp"

#include "support/testing.hpp"

namespace pkgbuild::channel {
namespace {

using testing::ContainsSubstring;
using testing::message_of;

/// Opening a destination contacts nothing.
struct Home {
  TemporaryFolder folder;
  Reporter reporter;
  Access access{.environment = {{"AWS_ACCESS_KEY_ID", "id"},
                                {"AWS_SECRET_ACCESS_KEY", "secret"},
                                {"ANACONDA_API_URL", "http://127.0.0.1:9"}},
                .home = folder.path(),
                .config_folder = folder / "config",
                .base_folder = folder / "base"};

  std::unique_ptr<Destination> open(const std::string& text) { return open_destination(text, access, reporter); }
  std::string error_of(const std::string& text) {
    return message_of([&] { open(text); });
  }
};

TEST_CASE_METHOD(Home, "each form of DEST gives its channel's address") {
  CHECK(open("anaconda:me")->channel_url("rc") == "me/label/rc");
  CHECK(open("s3://bucket//a b/")->channel_url("main") == "https://bucket.s3.us-east-1.amazonaws.com/a%20b");
  CHECK(open("s3://my.bucket")->channel_url("rc") == "https://s3.us-east-1.amazonaws.com/my.bucket/label/rc");
  for (const std::string route : {"", "/get", "/channels", "/api/channels"}) {
    CHECK(open("quetz+https://example.org/q" + route + "/ours/")->channel_url("main") ==
          "https://example.org/q/get/ours");
  }
  CHECK(open("pypi+https://me:secret@example.org/legacy")->name() == "pypi+https://example.org/legacy/");
  access.environment["AWS_REGION"] = "cn-north-1";
  CHECK(open("s3://bucket")->channel_url("main") == "https://bucket.s3.cn-north-1.amazonaws.com.cn");
  CHECK(open("out")->name() == (folder / "base/out").string());
  CHECK(open("file:///srv/a%20b")->channel_url("main") == "file:///srv/a%20b");
}

TEST_CASE_METHOD(Home, "a malformed DEST is no folder") {
  CHECK_THAT(error_of("https://me:secret@example.org"), ContainsSubstring("quetz+URL") && !ContainsSubstring("secret"));
  CHECK_THAT(error_of("anacnda:me"), ContainsSubstring("anaconda:OWNER"));
  CHECK_THAT(error_of("anaconda:me/label/rc"), ContainsSubstring("--label"));
  CHECK_THAT(error_of("s3://"), ContainsSubstring("BUCKET"));
  CHECK_THAT(error_of("quetz+https://example.org"), ContainsSubstring("names no channel"));
  CHECK_THAT(error_of("pypi+example.org"), ContainsSubstring("not an http or https URL"));
  CHECK_THAT(error_of("pypi"), ContainsSubstring("repository"));
  CHECK_THAT(error_of(""), ContainsSubstring("ANACONDA_API_TOKEN"));
}

TEST_CASE_METHOD(Home, "mistakes in the settings are named with their line") {
  write_file(folder / "config/settings.yaml",
             "destinations:\n  nightly: shelf\n  odd: ftp://x\n  typo:\n    to: s3://b\n    regoin: x\n"
             "  own:\n    to: anaconda:me\n    token_variable: OURS\n");
  CHECK(open("nightly")->name() == (folder / "config/shelf").string());
  CHECK_THAT(error_of("nightyl"), ContainsSubstring("did you mean 'nightly'"));
  CHECK_THAT(error_of("odd"), ContainsSubstring("settings.yaml:3"));
  CHECK_THAT(error_of("typo"), ContainsSubstring("settings.yaml:6") && ContainsSubstring("region"));
  CHECK_THAT(error_of("own"), ContainsSubstring("token_variable"));
  CHECK(contains(destination_variables("own", access), "OURS"));
}

TEST_CASE_METHOD(Home, "a name that the settings have in the wrong place does not become a new folder") {
  const fs::path file = folder / "config/settings.yaml";
  write_file(file, "Destinations:\n  nightly: s3://bucket\n");
  CHECK_THAT(error_of("nightly"),
             ContainsSubstring("settings.yaml:1") && ContainsSubstring("unknown key 'Destinations'"));
  write_file(file, "destinations:\n  shelf: /srv\nnightly: s3://bucket\n");
  CHECK_THAT(error_of("nightly"), ContainsSubstring("settings.yaml:3"));
  CHECK(open("shelf")->name() == "/srv");
  CHECK(open("fresh")->name() == (folder / "base/fresh").string());
}

TEST_CASE_METHOD(Home, "an error in .pypirc does not show the line, which may be a token") {
  write_file(folder / ".pypirc", "[ours]\nrepository = https://example.org\npypi-secret\n");
  CHECK_THAT(error_of("ours"), ContainsSubstring(".pypirc:3") && !ContainsSubstring("pypi-secret"));
}

TEST_CASE_METHOD(Home, "a file above GitHub's limit is refused without a request, with slices as the way out") {
  access.environment = {{"GH_TOKEN", "made-up"}, {"GITHUB_API_URL", "http://127.0.0.1:9"}};
  Package package{.record = record_of_wheel("a-1.0-py3-none-any.whl")};
  package.record.size = std::uint64_t{2} << 30U;
  CHECK_THAT(message_of<Failure>([&] { open("github:someone/project")->check(package, {"main"}); }),
             ContainsSubstring("--slice"));
}

TEST_CASE("a label cannot leave its folder") {
  for (const char* label : {"", "..", "a/../b", "/a", "a/noarch", ".hidden", "a b", "a\n"})
    CHECK_THROWS_AS(check_label(label), InputError);
  CHECK_NOTHROW(check_label("cuda-12.6_rc1"));
}

}  // namespace
}  // namespace pkgbuild::channel
