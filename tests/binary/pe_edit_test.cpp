#include "binary/pe_edit.hpp"

#include "binary/bytes.hpp"
#include "pkgbuild/binary/pe.hpp"
#include "support/testing.hpp"

namespace pkgbuild::binary {
namespace {

/// GNU ld's, with seven sections, of which the last two are debug information.
struct SmallDll {
  std::string bytes = read_file("tests/fuzz/seeds/pe_edit/renamed");
  std::size_t optional_header = Bytes(bytes, "").u32(0x3c) + 24;

  void set(std::size_t offset, std::uint32_t value) {
    bytes.replace(offset, 4, reinterpret_cast<const char*>(&value), 4);
  }
  [[nodiscard]] std::size_t section_entry(std::size_t index) const { return optional_header + 240 + 40 * index; }
};

TEST_CASE_METHOD(SmallDll, "DLLs get new names, at start and at the first call") {
  const std::string result = rename_imports(bytes, {{"other.dll", "a.dll"}, {"later.dll", "b.dll"}}, "test");
  CHECK(read_pe(result, "test").imports == Strings{"a.dll", "kept.dll"});
  CHECK(read_pe(result, "test").delayed_imports == Strings{"b.dll"});
}

TEST_CASE_METHOD(SmallDll, "a DLL that is larger than its header says is not given a section on top of another") {
  set(optional_header + 56, 0x1000);
  CHECK_THAT(testing::message_of([&] { rename_imports(bytes, {{"other.dll", "a.dll"}}, "test"); }),
             testing::ContainsSubstring("its sections run past the end"));
}

TEST_CASE_METHOD(SmallDll, "an empty section of debug information does not take the rest of the DLL with it") {
  set(section_entry(5) + 16, 0);
  set(section_entry(5) + 20, 0);
  const std::string result = without_debug_sections(bytes, "test");
  CHECK(result.size() == 0xe00);
  CHECK(read_pe(result, "test").sections.size() == 5);
}

}  // namespace
}  // namespace pkgbuild::binary
