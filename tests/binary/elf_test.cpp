#include "pkgbuild/binary/elf.hpp"

#include <algorithm>

#include "binary/damage.hpp"
#include "pkgbuild/base/installation.hpp"

namespace pkgbuild::binary {
namespace {

using testing::ContainsSubstring;

TEST_CASE("a program's libraries, versions and sections are read") {
  const MappedFile file(own_executable());
  const Elf elf = read_elf(file.bytes(), "test");
  CHECK(elf.dynamic);
  CHECK_THAT(elf.interpreter, ContainsSubstring("/ld"));
  CHECK(contains(elf.needed, "libc.so.6"));
  const auto libc = std::ranges::find(elf.version_needs, "libc.so.6", &VersionNeed::library);
  REQUIRE(libc != elf.version_needs.end());
  CHECK(libc->versions.front().starts_with("GLIBC_"));
  REQUIRE(elf.section(".rodata") != nullptr);
  CHECK(elf.section(".rodata")->bytes.contains("this very text"));
}

TEST_CASE("an undefined symbol names its version and library") {
  const MappedFile file(own_executable());
  const std::vector<Symbol> symbols = dynamic_symbols(file.bytes(), "test");
  const auto start = std::ranges::find(symbols, "__libc_start_main", &Symbol::name);
  REQUIRE(start != symbols.end());
  CHECK_FALSE(start->defined);
  CHECK(start->library == "libc.so.6");
  CHECK(start->version.starts_with("GLIBC_"));
}

TEST_CASE("a 32-bit big-endian header is read") {
  std::string header("\177ELF\1\2\1", 7);
  header.resize(52);
  header[17] = 1;
  header[19] = 20;
  const Elf elf = read_elf(header, "object");
  CHECK(elf.type == Elf::Type::relocatable);
  CHECK(elf.machine == 20);
  CHECK_FALSE(elf.is_64_bit);
}

TEST_CASE("a damaged ELF file is refused by name, and never read out of bounds") {
  const std::string program = read_file(helper_program("bwrap"));
  CHECK_THAT(
      testing::message_of([&] { read_elf(std::string_view(program).substr(0, program.size() - 1), "lib/libcut.so"); }),
      ContainsSubstring("lib/libcut.so: truncated or corrupt"));
  CHECK(testing::count_refusals(program, 500, [](std::string_view bytes) {
          read_elf(bytes, "damaged");
          dynamic_symbols(bytes, "damaged");
        }) > 100);
}

}  // namespace
}  // namespace pkgbuild::binary
