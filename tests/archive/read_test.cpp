#include "pkgbuild/archive/read.hpp"

#include "pkgbuild/base/process.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;

namespace {

/// Python writes the archives, so that the reader is not checked against its own writer.
fs::path python_archive(const TemporaryFolder& folder, const std::string& name, const std::string& members) {
  const std::string program = R"(
import io, sys, tarfile, zipfile
name = sys.argv[1]
out = zipfile.ZipFile(name, "w", 8) if name.endswith(".zip") else tarfile.open(name, "w:" + name.split(".")[-1])
def file(path, data=b"x", mode=0o644):
    if name.endswith(".zip"):
        return out.writestr(path, data)
    member = tarfile.TarInfo(path)
    member.size, member.mode, member.mtime = len(data), mode, 1000
    out.addfile(member, io.BytesIO(data))
def link(path, target, kind=tarfile.SYMTYPE):
    member = tarfile.TarInfo(path)
    member.type, member.linkname = kind, target
    out.addfile(member)
)";
  output_of({.arguments = {"python3", "-c", program + members + "\nout.close()", folder / name}}, "write an archive");
  return folder / name;
}

}  // namespace

TEST_CASE("extract keeps contents, modes and links") {
  const TemporaryFolder folder;
  const fs::path file = python_archive(folder, "a.tar.gz", R"(
file("./lib/tool", b"abc", 0o4755); link("lib64", "lib"); file("lib64/more")
link("copy", "lib/tool", tarfile.LNKTYPE); link("system", "/usr/bin/env"); link("pipe", "", tarfile.FIFOTYPE))");
  archive::extract(file, folder / "out");
  CHECK(list_files(folder / "out") == Strings{"copy", "lib/more", "lib/tool", "lib64", "system"});
  CHECK(read_file(folder / "out/copy") == "abc");
  CHECK(fs::status(folder / "out/lib/tool").permissions() == static_cast<fs::perms>(0755));
  CHECK(fs::read_symlink(folder / "out/system") == "/usr/bin/env");
}

TEST_CASE("names with accents and spaces come out as they went in") {
  for (const std::string name : {"a.tar.bz2", "a.zip"}) {
    const TemporaryFolder folder;
    archive::extract(python_archive(folder, name, R"(file("d\u00e9j\u00e0 vu/\u65e5"))"), folder / "out");
    CHECK(list_files(folder / "out") == Strings{"déjà vu/日"});
  }
}

TEST_CASE("no name or link writes outside the folder") {
  const TemporaryFolder folder;
  write_file(folder / "beside/precious", "kept");
  const std::string beside = folder / "beside";
  for (const std::string& members : Strings{
           R"(file("../beside/precious"))",
           R"(file("a/../../beside/precious"))",
           fmt::format(R"(file("{}/precious"))", beside),
           R"(link("door", "../beside"); file("door/precious"))",
           fmt::format(R"(link("door", "{}"); file("door/new/file"))", beside),
           R"(link("door", "../beside/new"); file("door/file"))",
           R"(link("here", "."); link("up", "here/.."); file("up/beside/precious"))",
           R"(link("same", "../beside/precious", tarfile.LNKTYPE))",
           R"(link("door", "../beside"); link("same", "door/precious", tarfile.LNKTYPE))",
       }) {
    CAPTURE(members);
    const fs::path file = python_archive(folder, "a.tar.gz", members);
    CHECK_THAT(message_of([&] { archive::extract(file, folder / "out"); }), ContainsSubstring("outside the folder"));
    CHECK(list_files(beside) == Strings{"precious"});
    CHECK(read_file(folder / "beside/precious") == "kept");
    remove_tree(folder / "out");
  }
}

TEST_CASE("a member replaces a link of the same name instead of writing through it") {
  const TemporaryFolder folder;
  write_file(folder / "precious", "kept");
  archive::extract(python_archive(folder, "a.tar.gz", R"(link("f", "../precious"); file("f"))"), folder / "out");
  CHECK(read_file(folder / "precious") == "kept");
  CHECK(read_file(folder / "out/f") == "x");
}

TEST_CASE("an archive past the limits is refused before its contents are written") {
  const TemporaryFolder folder;
  const fs::path file = python_archive(folder, "a.tar.gz", R"(file("zeros", bytes(4000000)); file("b"))");
  CHECK_THAT(message_of([&] { archive::extract(file, folder / "out", {}, {.size = 1'000'000}); }),
             ContainsSubstring("expands to more than the limit of 1"));
  CHECK(list_files(folder / "out").empty());
  CHECK_THAT(message_of([&] { archive::extract(file, folder / "out", {}, {.members = 1}); }),
             ContainsSubstring("limit of 1 members"));
}

TEST_CASE("verify notices a lost end and a changed byte") {
  for (const std::string name : {"a.tar.bz2", "a.zip"}) {
    CAPTURE(name);
    const TemporaryFolder folder;
    const fs::path file = python_archive(folder, name, R"(file("f", str(list(range(9000))).encode()))");
    archive::verify(file);
    std::string bytes = read_file(file);
    write_file(file, bytes.substr(0, bytes.size() - 3));
    CHECK_THAT(message_of([&] { archive::verify(file); }), ContainsSubstring(name));
    bytes[bytes.size() / 2] ^= 1;
    write_file(file, bytes);
    CHECK_THAT(message_of([&] { archive::verify(file); }), ContainsSubstring(name));
  }
}

TEST_CASE("a page of text or an empty file is no archive") {
  const TemporaryFolder folder;
  for (const std::string name : {"a.tar.gz", "a.conda", "a.whl"}) {
    for (const char* contents : {"<html>Not found</html>", ""}) {
      write_file(folder / name, contents);
      CHECK_THAT(message_of([&] { archive::verify(folder / name); }), ContainsSubstring(name));
    }
  }
}

TEST_CASE("read_info finds files wherever the package has them") {
  const TemporaryFolder folder;
  const fs::path scattered =
      python_archive(folder, "a.tar.bz2",
                     R"(file("bin/a"); file("info/index.json", b"1"); file("lib/b"); file("info/about.json", b"2"))");
  CHECK(archive::read_info(scattered, {"info/index.json", "info/about.json", "info/absent"}) ==
        StringMap{{"info/about.json", "2"}, {"info/index.json", "1"}});
}
