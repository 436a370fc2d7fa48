#include "pkgbuild/archive/zip_writer.hpp"

#include <random>

#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/process.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;
using archive::ZipMember;

namespace {

std::string compressible(std::size_t size) {
  std::mt19937 random(size);
  std::string text;
  while (text.size() < size) text += std::to_string(random() % 1000) + " ";
  return text.substr(0, size);
}

std::vector<archive::ZipDigest> write_zip(const fs::path& file, const std::vector<ZipMember>& members,
                                          const archive::ZipOptions& options = {}) {
  AtomicFile output(file);
  archive::ZipWriter zip(output.file(), options);
  auto digests = zip.add(members);
  zip.finish();
  output.commit();
  return digests;
}

/// What Python's zipfile says `expression` is for the archive `z`, after checking every CRC.
std::string ask_python(const fs::path& file, const std::string& expression) {
  const std::string program =
      "import sys, zipfile\nz = zipfile.ZipFile(sys.argv[1])\nassert not z.testzip()\nprint(" + expression + ")";
  return std::string(trim(output_of({.arguments = {"python3", "-X", "utf8", "-c", program, file}}, "read a ZIP file")));
}

}  // namespace

TEST_CASE("members of sizes around a chunk's read back whole, with the same bytes at any thread count") {
  constexpr std::size_t chunk = std::size_t{512} << 10U;
  const TemporaryFolder folder;
  std::vector<ZipMember> members;
  StringMap expected;
  for (const std::size_t size : {std::size_t{0}, std::size_t{1}, chunk - 1, chunk, chunk + 1, 3 * chunk}) {
    const std::string name = std::to_string(size);
    write_file(folder / name, expected[name] = compressible(size));
    members.push_back({.name = name, .source = folder / name});
  }
  for (const int level : {0, 6}) {
    const auto digests = write_zip(folder / "one.zip", members, {.level = level, .threads = 1});
    write_zip(folder / "many.zip", members, {.level = level, .threads = 5});
    CHECK(digest_file(folder / "one.zip") == digest_file(folder / "many.zip"));
    CHECK((archive::read_members(folder / "one.zip", [](std::string_view) { return true; }) == expected));
    CHECK(digests.back().sha256 == digest_file(members.back().source));
    CHECK(digests.back().size == 3 * chunk);
    CHECK(ask_python(folder / "one.zip", "{m.compress_type for m in z.filelist}") == (level == 0 ? "{0}" : "{8}"));
  }
}

TEST_CASE("headers carry the name, time and execute bit, and announce no data descriptor") {
  const TemporaryFolder folder;
  write_file(folder / "tool", "#!/bin/sh", 0700);
  write_zip(folder / "a.zip", {{.name = "tool", .source = folder / "tool"}, {.name = "é", .contents = "text"}},
            {.timestamp = 1'700'000'000});
  CHECK(
      ask_python(folder / "a.zip", "[(m.filename, oct(m.external_attr >> 16), m.flag_bits & 8) for m in z.filelist]") ==
      "[('tool', '0o100755', 0), ('é', '0o100644', 0)]");
  CHECK(ask_python(folder / "a.zip", "z.filelist[0].date_time") == "(2023, 11, 14, 22, 13, 20)");
}

TEST_CASE("more than 65535 members need ZIP64, and get it") {
  const TemporaryFolder folder;
  std::vector<ZipMember> members(66'000);
  for (std::size_t i = 0; i < members.size(); ++i) members[i].name = std::to_string(i);
  write_zip(folder / "a.zip", members, {.level = 0});
  CHECK(ask_python(folder / "a.zip", "len(z.filelist)") == "66000");
  CHECK(read_file(folder / "a.zip").contains("PK\6\6"));
}

TEST_CASE("a stream that might have been huge reads back when it is small") {
  const TemporaryFolder folder;
  AtomicFile output(folder / "a.zip");
  archive::ZipWriter zip(output.file(), {});
  zip.add_stream("s", std::uint64_t{5} << 30U, [](const Sink& sink) { sink("small"); });
  zip.finish();
  output.commit();
  CHECK(ask_python(folder / "a.zip", "z.read('s')") == "b'small'");
  archive::verify(folder / "a.zip");
}

TEST_CASE("a repeated name is refused, and leaves no file") {
  const TemporaryFolder folder;
  CHECK_THAT(message_of([&] { write_zip(folder / "a.zip", {{.name = "twice"}, {.name = "twice"}}); }),
             ContainsSubstring("named twice"));
  CHECK(list_files(folder.path()).empty());
}
