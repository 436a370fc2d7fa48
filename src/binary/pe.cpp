#include "pkgbuild/binary/pe.hpp"

#include <algorithm>

#include "bytes.hpp"

namespace pkgbuild::binary {
namespace {

constexpr std::uint64_t header_pointer = 0x3c;
constexpr std::uint64_t file_header_size = 24;
constexpr std::uint64_t section_header_size = 40;
constexpr std::uint64_t import_descriptor_size = 20;

/// Sections by the address at which they are loaded.
using AddressMap = std::map<std::uint64_t, Bytes>;

Bytes at_address(const Bytes& file, const AddressMap& sections, std::uint64_t address) {
  auto section = sections.upper_bound(address);
  if (section == sections.begin()) file.fail("an import lies outside the sections");
  --section;
  return section->second.from(address - section->first, "an import");
}

Strings read_imports(const Bytes& file, const Bytes& optional_header, const AddressMap& sections) {
  const bool is_64_bit = optional_header.u16(0) == 0x20b;
  const Bytes directories = optional_header.from(is_64_bit ? 108 : 92, "the optional header");
  if (directories.u32(0) < 2 || directories.u32(12) == 0) return {};
  const Bytes table = at_address(file, sections, directories.u32(12));
  Strings imports;
  for (std::uint64_t offset = 0; table.u32(offset + 12) != 0; offset += import_descriptor_size) {
    imports.emplace_back(at_address(file, sections, table.u32(offset + 12)).text(0));
  }
  return imports;
}

}  // namespace

bool is_pe(std::string_view bytes) {
  if (!bytes.starts_with("MZ") || bytes.size() < header_pointer + 4) return false;
  const std::uint64_t header = Bytes(bytes, "").u32(header_pointer);
  return header < bytes.size() && bytes.substr(header).starts_with(std::string_view("PE\0\0", 4));
}

Pe read_pe(std::string_view bytes, std::string_view origin) {
  const Bytes file(bytes, origin);
  if (!is_pe(bytes)) file.fail("it has no PE header");
  const Bytes header = file.from(file.u32(header_pointer), "the PE header");
  const Bytes optional_header = header.slice(file_header_size, header.u16(20), "the optional header");
  const Bytes table =
      header.slice(file_header_size + optional_header.size(), header.u16(6) * section_header_size, "the section table");

  Pe pe;
  AddressMap by_address;
  for (std::uint64_t offset = 0; offset < table.size(); offset += section_header_size) {
    const std::string_view name = table.view().substr(offset, 8);
    // The stored size is rounded up, and the loaded size includes zeros that are not stored.
    const Bytes stored = file.slice(table.u32(offset + 20), table.u32(offset + 16), "a section");
    by_address.emplace(table.u32(offset + 12), stored);
    pe.sections.push_back(
        {.name = name.substr(0, name.find('\0')), .bytes = stored.view().substr(0, table.u32(offset + 8))});
  }
  pe.imports = read_imports(file, optional_header, by_address);
  return pe;
}

}  // namespace pkgbuild::binary
