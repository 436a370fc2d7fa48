#include "env/link.hpp"

#include <catch2/catch_test_macros.hpp>

#include "env/link_windows.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/json.hpp"

namespace pkgbuild::env {
namespace {

using namespace std::string_literals;

const std::string placeholder = "/old" + std::string(200, '_');

/// A file whose name starts with "text" or "binary" holds the placeholder in that way.
fs::path unpacked_package(const fs::path& folder, const StringMap& files) {
  Json paths = Json::Array{};
  for (const auto& [name, bytes] : files) {
    write_file(folder / name, bytes, 0777);
    Json entry = Json::Object{{"_path", name}, {"path_type", "hardlink"}};
    for (const char* mode : {"text", "binary"}) {
      if (name.starts_with(mode)) entry.set("file_mode", mode).set("prefix_placeholder", placeholder);
    }
    paths.push_back(entry);
  }
  write_file(folder / "info/paths.json", Json(Json::Object{{"paths", paths}}).dump());
  write_file(folder / "info/repodata_record.json", "{}");
  return folder;
}

}  // namespace

TEST_CASE("a package is linked after what it needs, with its prefix replaced") {
  const TemporaryFolder scratch;
  const std::string seen_as = "/new" + std::string(130, '-');
  const Records records{{.name = "app", .version = "1", .build = "0", .depends = {"lib>=1"}},
                        {.name = "lib", .version = "1", .build = "0"},
                        {.name = "pure", .version = "1", .build = "0", .noarch = "python"}};
  const std::vector<fs::path> folders{
      unpacked_package(scratch / "app", {{"share/both", "app's"},
                                         {"text", "#!" + placeholder + "/bin/python -I\n" + placeholder},
                                         {"binary", "a\0"s + placeholder + "/x:" + placeholder + "\0b"s}}),
      unpacked_package(scratch / "lib", {{"share/both", "lib's"}, {"lib/plain", "plain"}}),
      unpacked_package(scratch / "pure", {{"site-packages/pure.py", ""}})};

  const Records others = link_plain_packages({records, folders, scratch / "prefix", seen_as});
  CHECK((others.size() == 1 && others.front().name == "pure"));
  CHECK(read_file(scratch / "prefix/share/both") == "app's");
  CHECK(read_file(scratch / "lib/share/both") == "lib's");
  CHECK(fs::equivalent(scratch / "prefix/lib/plain", scratch / "lib/lib/plain"));
  CHECK(read_file(scratch / "prefix/text") == "#!/usr/bin/env python -I\n" + seen_as);
  CHECK(read_file(scratch / "prefix/binary") == "a\0"s + seen_as + "/x:" + seen_as + std::string(141, '\0') + "b");
  CHECK(Json::load(scratch / "prefix/conda-meta/lib-1-0.json")["files"].strings() ==
        Strings{"lib/plain", "share/both"});
}

TEST_CASE("for Windows, folders merge across letter case, binaries stay whole and entry points get scripts") {
  const TemporaryFolder scratch;
  const Records records{{.name = "lib", .version = "1", .build = "0", .subdir = "win-64"},
                        {.name = "pure", .version = "1", .build = "0", .noarch = "python"}};
  const std::vector<fs::path> folders{
      unpacked_package(scratch / "lib", {{"library/BIN/a.dll", "dll"}, {"text", placeholder}, {"binary", placeholder}}),
      unpacked_package(scratch / "pure", {{"site-packages/pure.py", "code"}})};
  write_file(scratch / "pure/info/link.json", R"({"noarch": {"entry_points": ["run = pure:App.main"]}})");

  link_for_windows({records, folders, scratch / "prefix", "/new"});
  CHECK(fs::equivalent(scratch / "prefix/Library/bin/a.dll", scratch / "lib/library/BIN/a.dll"));
  CHECK(read_file(scratch / "prefix/text") == "/new");
  CHECK(read_file(scratch / "prefix/binary") == placeholder);
  CHECK(read_file(scratch / "prefix/Scripts/run-script.py") ==
        "import sys\n\nfrom pure import App\n\nif __name__ == \"__main__\":\n    sys.exit(App.main())\n");
  CHECK(Json::load(scratch / "prefix/conda-meta/pure-1-0.json")["files"].strings() ==
        Strings{"Lib/site-packages/pure.py", "Scripts/run-script.py"});
}

}  // namespace pkgbuild::env
