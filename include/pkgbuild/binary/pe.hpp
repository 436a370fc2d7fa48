#pragma once

#include "pkgbuild/binary/elf.hpp"

namespace pkgbuild::binary {

/// A Windows DLL or program.
struct Pe {
  /// Their names are cut to eight characters.
  std::vector<Section> sections;
  /// The DLLs that it loads at start.
  Strings imports;
};

/// By the two magic numbers, which lie in the first kilobyte.
bool is_pe(std::string_view bytes);
Pe read_pe(std::string_view bytes, std::string_view origin);

}  // namespace pkgbuild::binary
