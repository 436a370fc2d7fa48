#include "pe_edit.hpp"

#include "bytes.hpp"
#include "pkgbuild/binary/pe.hpp"

namespace pkgbuild::binary {
namespace {

/// Edits a 64-bit DLL or program. No address of the file changes.
class PeEditor {
 public:
  PeEditor(std::string_view bytes, std::string_view origin)
      : file_(bytes, origin), pe_(read_pe(bytes, origin)), result_(bytes) {
    if (file_.u16(optional_) != 0x20b) file_.fail("it is not for 64 bits");
    if (header_ < 0x40 || table_ < directory_at(file_.u32(optional_ + 108))) file_.fail("its headers overlap");
    // Windows wants the sections in order and apart, in the file and in memory.
    std::uint64_t loaded_end = 0;
    stored_ends_ = {std::max<std::uint64_t>(file_.u32(optional_ + 60), entry_at(pe_.sections.size()))};
    for (std::size_t index = 0; index < pe_.sections.size(); ++index) {
      const Bytes entry = file_.slice(entry_at(index), entry_size, "the section table");
      const std::uint64_t stored = entry.u32(16);
      if (entry.u32(12) < loaded_end || (stored > 0 && entry.u32(20) < stored_ends_.back()))
        file_.fail("its sections overlap");
      loaded_end = std::uint64_t{entry.u32(12)} + entry.u32(8);
      stored_ends_.push_back(stored > 0 ? entry.u32(20) + stored : stored_ends_.back());
    }
    if (loaded_end > file_.u32(optional_ + 56) || stored_ends_.back() > file_.size())
      file_.fail("its sections run past the end");
  }

  std::string drop_debug_sections() {
    std::size_t count = pe_.sections.size();
    while (count > 1 && pe_.sections[count - 1].name.starts_with(".debug_")) --count;
    if (count == pe_.sections.size()) return std::move(result_);
    const std::uint64_t dropped = entry_size * (pe_.sections.size() - count);
    result_.replace(entry_at(count), dropped, dropped, '\0');
    put(header_ + 6, count, 2);
    put(header_ + 12, 0, 8);
    put(optional_ + 56, pe_.sections[count].address);
    put(optional_ + 64, 0);
    result_.resize(stored_ends_[count]);
    return finish();
  }

  /// Adds a section with the new names, and points the import tables at them.
  std::string rename(const StringMap& renamed) {
    const std::uint64_t entry = entry_at(pe_.sections.size());
    const std::string_view room = file_.slice(entry, entry_size, "the section table").view();
    if (entry + entry_size > file_.u32(optional_ + 60) || room.find_first_not_of('\0') != std::string_view::npos)
      file_.fail("its header has no room for the section that new names of DLLs take");

    const std::uint64_t address = aligned(file_.u32(optional_ + 56), 32);
    std::string names;
    const auto rename_in = [&](unsigned directory, Strings& dlls, unsigned row_size, unsigned name_field) {
      for (std::size_t index = 0; index < dlls.size(); ++index) {
        const auto found = renamed.find(lower(dlls[index]));
        if (found == renamed.end()) continue;
        put(offset_of(file_.u32(directory_at(directory)) + index * row_size + name_field), address + names.size());
        names.append(found->second) += '\0';
        dlls[index] = found->second;
      }
    };
    rename_in(1, pe_.imports, 20, 12);
    rename_in(13, pe_.delayed_imports, 32, 4);

    const std::uint64_t start = aligned(result_.size(), 36);
    const std::uint64_t stored = aligned(names.size(), 36);
    result_.resize(start);
    result_.append(names).resize(start + stored);
    result_.replace(entry, 8, ".imports");
    put(entry + 8, names.size());
    put(entry + 12, address);
    put(entry + 16, stored);
    put(entry + 20, start);
    put(entry + 36, readable_data);
    put(header_ + 6, pe_.sections.size() + 1, 2);
    put(optional_ + 56, aligned(address + names.size(), 32));
    // The checksum, which only drivers need, and the signature.
    put(optional_ + 64, 0);
    if (file_.u32(optional_ + 108) > 4) put(directory_at(4), 0, 8);
    return finish();
  }

 private:
  static constexpr std::uint64_t readable_data = 0x40000040;
  /// Of an entry in the section table.
  static constexpr std::uint64_t entry_size = 40;

  /// The import tables may share bytes with what an edit changes, so they are read again.
  std::string finish() {
    const Pe edited = read_pe(result_, file_.origin());
    if (edited.imports != pe_.imports || edited.delayed_imports != pe_.delayed_imports)
      file_.fail("its import tables overlap");
    return std::move(result_);
  }

  [[nodiscard]] std::uint64_t entry_at(std::uint64_t section) const { return table_ + entry_size * section; }
  [[nodiscard]] std::uint64_t directory_at(std::uint64_t index) const { return optional_ + 112 + 8 * index; }

  /// `field` is the place of the alignment in the optional header.
  [[nodiscard]] std::uint64_t aligned(std::uint64_t value, std::uint64_t field) const {
    const std::uint64_t unit = file_.u32(optional_ + field);
    if (unit == 0 || unit > 0x10000) file_.fail("its alignment is out of range");
    return (value + unit - 1) / unit * unit;
  }

  [[nodiscard]] std::uint64_t offset_of(std::uint64_t address) const {
    for (const Section& section : pe_.sections) {
      if (address >= section.address && address + 4 <= section.address + section.bytes.size())
        return static_cast<std::uint64_t>(section.bytes.data() - file_.view().data()) + address - section.address;
    }
    file_.fail("an import lies outside the sections");
  }

  void put(std::uint64_t offset, std::uint64_t value, unsigned width = 4) {
    if (offset + width > result_.size()) file_.fail("its header is cut short");
    for (unsigned byte = 0; byte < width; ++byte) result_[offset + byte] = static_cast<char>(value >> (8 * byte));
  }

  Bytes file_;
  Pe pe_;
  std::string result_;
  std::uint64_t header_ = file_.u32(0x3c);
  std::uint64_t optional_ = header_ + 24;
  std::uint64_t table_ = optional_ + file_.u16(header_ + 20);
  /// Where the headers end in the file, and then where each section does.
  std::vector<std::uint64_t> stored_ends_;
};

}  // namespace

std::string rename_imports(std::string_view bytes, const StringMap& renamed, std::string_view origin) {
  return PeEditor(bytes, origin).rename(renamed);
}

std::string without_debug_sections(std::string_view bytes, std::string_view origin) {
  return PeEditor(bytes, origin).drop_debug_sections();
}

}  // namespace pkgbuild::binary
