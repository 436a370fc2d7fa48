#include "pkgbuild/binary/elf.hpp"

#include <elf.h>

#include <algorithm>

#include "bytes.hpp"
#include "pkgbuild/base/files.hpp"

namespace pkgbuild::binary {
namespace {

struct Segment {
  std::uint32_t type = 0;
  std::uint64_t address = 0;
  Bytes bytes;
};

struct SectionHeader {
  std::uint32_t name = 0;
  std::uint32_t type = 0;
  std::uint32_t link = 0;
  Bytes bytes;
};

struct NeededVersion {
  std::string_view library;
  std::string_view name;
  /// As symbols refer to it.
  std::uint16_t index = 0;
};

/// The tables of one file. The 32- and 64-bit layouts differ mostly in `word_`, the size of an address.
class Tables {
 public:
  Tables(std::string_view bytes, std::string_view origin)
      : file_(bytes, origin, bytes.size() <= EI_DATA || bytes[EI_DATA] != ELFDATA2MSB) {
    if (!is_elf(bytes)) file_.fail("it has no ELF header");
    const std::uint64_t width = file_.number(EI_CLASS, 1);
    if (width != ELFCLASS32 && width != ELFCLASS64) file_.fail("it is neither 32- nor 64-bit");
    word_ = width == ELFCLASS64 ? 8 : 4;
    read_segments();
    read_section_headers();
    read_dynamic_entries();
  }

  [[nodiscard]] Elf summary() const {
    Elf elf{.machine = file_.u16(18), .is_64_bit = word_ == 8, .dynamic = !dynamic_.empty()};
    elf.little_endian = file_.number(EI_DATA, 1) != ELFDATA2MSB;
    const std::uint16_t type = file_.u16(16);
    if (type == ET_REL) elf.type = Elf::Type::relocatable;
    if (type == ET_EXEC) elf.type = Elf::Type::executable;
    if (type == ET_DYN) elf.type = Elf::Type::shared;
    for (const Segment& segment : segments_) {
      const std::string_view text = segment.bytes.view();
      if (segment.type == PT_INTERP) elf.interpreter = text.substr(0, text.find('\0'));
    }
    for (const auto& [tag, value] : dynamic_) {
      if (tag == DT_SONAME) elf.soname = dynamic_name(value);
      if (tag == DT_NEEDED) elf.needed.emplace_back(dynamic_name(value));
      if (tag == DT_RPATH) elf.rpath = words(dynamic_name(value), ":");
      if (tag == DT_RUNPATH) elf.runpath = words(dynamic_name(value), ":");
    }
    for (const NeededVersion& version : needed_versions()) {
      if (elf.version_needs.empty() || elf.version_needs.back().library != version.library) {
        elf.version_needs.push_back({.library = std::string(version.library)});
      }
      elf.version_needs.back().versions.emplace_back(version.name);
    }
    for (const SectionHeader& header : sections_) {
      elf.sections.push_back({.name = section_name(header), .bytes = header.bytes.view(), .type = header.type});
    }
    return elf;
  }

  [[nodiscard]] std::vector<Symbol> symbols() const {
    const auto table = std::ranges::find(sections_, SHT_DYNSYM, &SectionHeader::type);
    if (table == sections_.end()) return {};
    const Bytes names = section_at(table->link);
    const auto indexes = std::ranges::find(sections_, SHT_GNU_versym, &SectionHeader::type);
    const std::vector<NeededVersion> versions = needed_versions();
    const std::uint64_t size = word_ == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
    const std::uint64_t info = word_ == 8 ? 4 : 12;

    std::vector<Symbol> found;
    for (std::uint64_t i = 1; i < table->bytes.size() / size; ++i) {
      const std::uint64_t binding = table->bytes.number(i * size + info, 1) >> 4U;
      if (binding == STB_LOCAL) continue;
      Symbol& symbol = found.emplace_back(Symbol{.name = names.text(table->bytes.u32(i * size)),
                                                 .defined = table->bytes.u16(i * size + info + 2) != SHN_UNDEF,
                                                 .weak = binding == STB_WEAK});
      if (symbol.defined || indexes == sections_.end()) continue;
      const auto version = std::ranges::find(versions, indexes->bytes.u16(i * 2) & 0x7fffU, &NeededVersion::index);
      if (version == versions.end()) continue;
      symbol.version = version->name;
      symbol.library = version->library;
    }
    return found;
  }

 private:
  /// Address-sized fields follow the first `base` bytes of a header.
  [[nodiscard]] std::uint64_t word(const Bytes& header, std::uint64_t base, std::uint64_t index) const {
    return header.number(base + index * word_, word_);
  }

  /// e_phentsize, e_phnum, e_shentsize, e_shnum or e_shstrndx, counted from 0.
  [[nodiscard]] std::uint64_t count_field(std::uint64_t index) const {
    return file_.u16(30 + 3 * std::uint64_t{word_} + 2 * index);
  }

  [[nodiscard]] Bytes contents(std::uint64_t offset, std::uint64_t size, std::string_view what) const {
    return file_.slice(size == 0 ? 0 : offset, size, what);
  }

  void read_segments() {
    const std::uint64_t size = count_field(0);
    const Bytes table = contents(word(file_, 24, 1), size * count_field(1), "the segment table");
    for (std::uint64_t offset = 0; offset < table.size(); offset += size) {
      const Bytes header = table.slice(offset, size, "a segment header");
      segments_.push_back({.type = header.u32(0),
                           .address = word(header, 0, 2),
                           .bytes = contents(word(header, 0, 1), word(header, 0, 4), "a segment")});
    }
  }

  void read_section_headers() {
    if (word(file_, 24, 2) == 0) return;
    const Bytes table = file_.from(word(file_, 24, 2), "the section table");
    // Counts that do not fit the file header are in the first section header.
    const std::uint64_t count = count_field(3) != 0 ? count_field(3) : word(table, 8, 3);
    const std::uint64_t size = count_field(2);
    for (std::uint64_t i = 0; i < count; ++i) {
      const Bytes header = table.slice(i * size, size, "the section table");
      const std::uint32_t type = header.u32(4);
      // A cubin's sections of shared and global memory have NVIDIA's types and, like SHT_NOBITS, no contents.
      const bool stored =
          type != SHT_NULL && type != SHT_NOBITS && (type < SHT_LOPROC || file_.u16(18) != cuda_machine);
      sections_.push_back({.name = header.u32(0),
                           .type = type,
                           .link = header.u32(8 + 4 * std::uint64_t{word_}),
                           .bytes = contents(word(header, 8, 2), stored ? word(header, 8, 3) : 0, "a section")});
    }
  }

  void read_dynamic_entries() {
    const auto segment = std::ranges::find(segments_, PT_DYNAMIC, &Segment::type);
    if (segment == segments_.end()) return;
    // A split debug file may keep the segment's header and drop its contents.
    if (!sections_.empty() && !std::ranges::contains(sections_, SHT_DYNAMIC, &SectionHeader::type)) return;
    for (std::uint64_t i = 0; i + 1 < segment->bytes.size() / word_; i += 2) {
      const std::uint64_t tag = word(segment->bytes, 0, i);
      if (tag == DT_NULL) break;
      dynamic_.emplace(tag, word(segment->bytes, 0, i + 1));
    }
  }

  [[nodiscard]] Bytes section_at(std::uint64_t index) const {
    if (index >= sections_.size()) file_.fail("a table of names is missing");
    return sections_[index].bytes;
  }

  [[nodiscard]] std::string_view section_name(const SectionHeader& header) const {
    const std::uint64_t names = count_field(4) == SHN_XINDEX ? sections_.front().link : count_field(4);
    return names == SHN_UNDEF ? "" : section_at(names).text(header.name);
  }

  /// What the loader finds at the address that a dynamic entry gives.
  [[nodiscard]] Bytes dynamic_table(std::uint64_t tag) const {
    const auto entry = dynamic_.find(tag);
    for (const Segment& segment : segments_) {
      if (entry == dynamic_.end() || segment.type != PT_LOAD || entry->second < segment.address) continue;
      const std::uint64_t offset = entry->second - segment.address;
      if (offset < segment.bytes.size()) return segment.bytes.from(offset, "a dynamic table");
    }
    file_.fail("a dynamic table lies outside the loaded segments");
  }

  [[nodiscard]] std::string_view dynamic_name(std::uint64_t offset) const {
    return dynamic_table(DT_STRTAB).text(offset);
  }

  [[nodiscard]] std::vector<NeededVersion> needed_versions() const {
    constexpr std::size_t most_indexes = 0x7fff;
    std::vector<NeededVersion> versions;
    if (!dynamic_.contains(DT_VERNEED)) return versions;
    for (Bytes need = dynamic_table(DT_VERNEED);; need = need.from(need.u32(12), "a version need")) {
      Bytes entry = need.from(need.u32(8), "a version need");
      for (unsigned left = need.u16(2); left > 0; --left, entry = entry.from(entry.u32(12), "a version need")) {
        versions.push_back(
            {.library = dynamic_name(need.u32(4)), .name = dynamic_name(entry.u32(8)), .index = entry.u16(6)});
        if (versions.size() > most_indexes) file_.fail("it needs more symbol versions than ELF can number");
      }
      if (need.u32(12) == 0) return versions;
    }
  }

  Bytes file_;
  unsigned word_ = 8;
  std::vector<Segment> segments_;
  std::vector<SectionHeader> sections_;
  std::multimap<std::uint64_t, std::uint64_t> dynamic_;
};

}  // namespace

const Section* Elf::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &Section::name);
  return found == sections.end() ? nullptr : &*found;
}

bool is_elf(std::string_view bytes) {
  return bytes.starts_with(ELFMAG);
}

bool is_elf_file(const fs::path& file) {
  return fs::is_regular_file(fs::symlink_status(file)) && is_elf(File::open_to_read(file).read_at(0, SELFMAG));
}

Elf read_elf(std::string_view bytes, std::string_view origin) {
  return Tables(bytes, origin).summary();
}

std::vector<Symbol> dynamic_symbols(std::string_view bytes, std::string_view origin) {
  return Tables(bytes, origin).symbols();
}

}  // namespace pkgbuild::binary
