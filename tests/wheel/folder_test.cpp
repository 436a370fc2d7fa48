#include "pkgbuild/wheel/unpacked.hpp"
#include "pkgbuild/wheel/write.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;
using namespace pkgbuild::wheel;

namespace {

constexpr const char* file_name = "my_lib-1.0-py3-none-any.whl";

void write_dist_info(const fs::path& root) {
  write_files(root / "my_lib-1.0.dist-info", {{"METADATA", "Metadata-Version: 2.1\nName: My.Lib\nVersion: 1.0\n"},
                                              {"WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n"}});
}

}  // namespace

TEST_CASE("a written wheel unpacks to the same files, with site-packages' data at the root") {
  const TemporaryFolder folder;
  write_dist_info(folder / "in");
  write_files(folder / "in", {{"a, b.py", "1"}, {"my_lib-1.0.data/platlib/pkg/c.py", "2"}});
  write(folder / "in", folder / file_name, {});
  CHECK_FALSE(fs::exists(folder / "in/my_lib-1.0.dist-info/RECORD"));

  const Unpacked unpacked = unpack(folder / file_name, folder / "out");
  CHECK(unpacked.name().file_name() == file_name);
  CHECK(read_file(folder / "out/a, b.py") == "1");
  CHECK(read_file(folder / "out/pkg/c.py") == "2");
}

TEST_CASE("a file name that disagrees with the metadata is refused with the right one") {
  const TemporaryFolder folder;
  write_dist_info(folder / "in");
  const fs::path wrong = folder / "my_lib-1.0+cu126-py3-none-any.whl";
  CHECK_THAT(message_of([&] { write(folder / "in", wrong, {}); }), ContainsSubstring(file_name));
  CHECK_FALSE(fs::exists(wrong));
}

TEST_CASE("a wheel whose file differs from its RECORD is refused") {
  const TemporaryFolder folder;
  write_dist_info(folder / "in");
  write_files(folder / "in", {{"a.py", "changed"}, {"my_lib-1.0.dist-info/RECORD", "a.py,sha256=AAAA,7\n"}});
  std::vector<archive::ZipMember> members;
  for (const std::string& path : list_files(folder / "in")) members.push_back({path, folder / "in" / path});
  AtomicFile file(folder / file_name);
  archive::ZipWriter zip(file.file(), {});
  zip.add(members);
  zip.finish();
  file.commit();
  CHECK_THAT(message_of([&] { unpack(folder / file_name, folder / "out"); }), ContainsSubstring("a.py does not have"));
}

TEST_CASE("a new version renames the dist-info and data folders") {
  const TemporaryFolder folder;
  write_dist_info(folder / "in");
  write_file(folder / "in/my_lib-1.0.data/scripts/tool", "");
  Unpacked unpacked = open_folder(folder / "in");
  unpacked.metadata.set("Version", {"1.0+cu126"});
  save(unpacked);
  CHECK(list_files(folder / "in") == Strings{"my_lib-1.0+cu126.data/scripts/tool",
                                             "my_lib-1.0+cu126.dist-info/METADATA",
                                             "my_lib-1.0+cu126.dist-info/WHEEL"});
}

TEST_CASE("an installed distribution becomes a wheel without what its installer added") {
  const TemporaryFolder folder;
  const fs::path site = folder / "prefix/lib/python3.12/site-packages";
  write_dist_info(site);
  write_files(site, {{"pkg/__init__.py", ""},
                     {"pkg/__pycache__/__init__.cpython-312.pyc", ""},
                     {"my_lib-1.0.dist-info/INSTALLER", "conda"},
                     {"my_lib-1.0.dist-info/entry_points.txt", "[console_scripts]\nmade = pkg:main\n"},
                     {"my_lib-1.0.dist-info/RECORD", "../../../bin/made,,\n../../../bin/own,,\n../../../share/d,,\n"}});
  write_files(folder / "prefix", {{"bin/made", ""},
                                  {"bin/own", "#!/bin/sh\n'''exec' /long/bin/python \"$0\" \"$@\"\n' '''\nprint(1)\n"},
                                  {"bin/other", ""},
                                  {"share/d", ""},
                                  {"lib/libx.so", ""}});

  REQUIRE(collect_installed(folder / "prefix", list_files(folder / "prefix"), "conda-name", folder / "out"));
  CHECK(list_files(folder / "out") == Strings{"my_lib-1.0.data/data/share/d", "my_lib-1.0.data/scripts/own",
                                              "my_lib-1.0.dist-info/METADATA", "my_lib-1.0.dist-info/RECORD",
                                              "my_lib-1.0.dist-info/WHEEL", "my_lib-1.0.dist-info/entry_points.txt",
                                              "pkg/__init__.py"});
  CHECK(read_file(folder / "out/my_lib-1.0.data/scripts/own") == "#!python\nprint(1)\n");
  CHECK_FALSE(collect_installed(folder / "prefix", {"lib/libx.so"}, "libx", folder / "none"));
}

TEST_CASE("a script for Windows keeps a name that has \"-script\" in it") {
  const TemporaryFolder folder;
  const fs::path site = folder / "prefix/Lib/site-packages";
  write_dist_info(site);
  write_file(site / "my_lib-1.0.dist-info/RECORD", "../../Scripts/run-script,,\n../../Scripts/post-script.bat,,\n");
  write_files(folder / "prefix/Scripts",
              {{"run-script-script.py", ""}, {"run-script.exe", ""}, {"post-script.bat", ""}});

  REQUIRE(collect_installed(folder / "prefix", list_files(folder / "prefix"), "my-lib", folder / "out"));
  CHECK(list_files(folder / "out/my_lib-1.0.data/scripts") == Strings{"post-script.bat", "run-script.py"});
}
