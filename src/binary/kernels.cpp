#include "kernels.hpp"

#include <elf.h>

#include <algorithm>
#include <set>

#include "containers.hpp"
#include "elf_tables.hpp"
#include "image_contents.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/elf.hpp"

namespace pkgbuild::binary {
namespace {

/// In a cubin's st_other, it tells a kernel from a device function.
constexpr unsigned cuda_entry_flag = 0x10;

/// A kernel's text runs up to the next function. A declaration ends before any brace, and is passed over.
std::vector<Kernel> ptx_kernels(std::string_view text) {
  static const Regex heading(R"((*ANYCRLF)(?m)^[ \t]*+(?:\.(?:visible|weak)[ \t]++)?\.(?:entry\s++([\w$]++)|func\b))");
  std::vector<Kernel> kernels;
  for (auto match = heading.search(text); match;) {
    auto next = heading.search(text, match->end);
    const std::string_view body = text.substr(match->begin, next ? next->begin - match->begin : text.size());
    if (!(*match)[1].empty() && body.contains('{')) kernels.push_back({.name = (*match)[1], .size = body.size()});
    match = std::move(next);
  }
  return kernels;
}

/// A cubin has a section for each function, and only its symbols say which of them are no kernels.
std::vector<Kernel> cubin_kernels(const ElfTables& tables) {
  std::set<std::uint64_t> device_functions;
  std::set<std::uint64_t> entries;
  const auto table = std::ranges::find(tables.sections(), SHT_SYMTAB, &ElfTables::SectionHeader::type);
  for (std::uint64_t i = 1; table != tables.sections().end() && i < table->bytes.size() / tables.symbol_size(); ++i) {
    const ElfTables::SymbolEntry entry = tables.symbol_at(table->bytes, i);
    if (entry.type == STT_FUNC)
      ((entry.other & cuda_entry_flag) != 0 ? entries : device_functions).insert(entry.section);
  }
  constexpr std::string_view code = ".text.";
  std::vector<Kernel> kernels;
  for (std::size_t i = 0; i < tables.sections().size(); ++i) {
    const std::string_view name = tables.section_name(tables.sections()[i]);
    if (!name.starts_with(code) || (device_functions.contains(i) && !entries.contains(i))) continue;
    kernels.push_back({.name = std::string(name.substr(code.size())), .size = tables.sections()[i].bytes.size()});
  }
  return kernels;
}

/// AMD's kernels each have a descriptor, whose symbol is theirs with ".kd" added.
std::vector<Kernel> amd_kernels(const ElfTables& tables) {
  std::map<std::string_view, std::uint64_t> sizes;
  auto table = std::ranges::find(tables.sections(), SHT_DYNSYM, &ElfTables::SectionHeader::type);
  if (table == tables.sections().end()) {
    table = std::ranges::find(tables.sections(), SHT_SYMTAB, &ElfTables::SectionHeader::type);
  }
  for (std::uint64_t i = 1; table != tables.sections().end() && i < table->bytes.size() / tables.symbol_size(); ++i) {
    const ElfTables::SymbolEntry entry = tables.symbol_at(table->bytes, i);
    sizes[tables.section_at(table->link).text(entry.name)] = entry.size;
  }
  std::vector<Kernel> kernels;
  for (const std::string_view descriptor : sizes | std::views::keys) {
    if (!descriptor.ends_with(".kd")) continue;
    const auto function = sizes.find(descriptor.substr(0, descriptor.size() - 3));
    if (function != sizes.end()) kernels.push_back({.name = std::string(function->first), .size = function->second});
  }
  return kernels;
}

}  // namespace

std::vector<Kernel> kernels_in(std::string_view code, std::string_view origin) {
  if (!is_elf(code)) return code.contains(".target") ? ptx_kernels(code) : std::vector<Kernel>();
  const ElfTables tables(code, origin);
  return tables.file().u16(18) == amd_machine ? amd_kernels(tables) : cubin_kernels(tables);
}

std::vector<std::vector<Kernel>> kernels_by_image(const Container& container, std::string_view origin) {
  std::vector<std::vector<Kernel>> kernels;
  if (is_hip_bundle(container.bytes)) {
    visit_code_objects({container.bytes, origin},
                       [&](std::string_view code) { kernels.push_back(kernels_in(code, origin)); });
    kernels.resize(container.images.size());
    return kernels;
  }
  for (const DeviceImage& image : container.images) {
    const bool readable = image.kind != DeviceImage::Kind::lto;
    kernels.push_back(readable ? kernels_in(ImageContents(image, origin).view(), origin) : std::vector<Kernel>());
  }
  return kernels;
}

std::vector<Kernel> kernels_of(const Container& container, std::string_view origin) {
  if (const DeviceImage* image = cheapest_image(container)) {
    return kernels_in(ImageContents(*image, origin).view(), origin);
  }
  std::vector<std::vector<Kernel>> all = kernels_by_image(container, origin);
  return all.empty() ? std::vector<Kernel>() : std::move(all.front());
}

}  // namespace pkgbuild::binary
