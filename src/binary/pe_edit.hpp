#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::binary {

/// The DLL or program with other names for DLLs that it imports, at start or later. The keys of `renamed` are in lower
/// case. A signature is dropped, since it no longer holds. Throws InputError if the file has no room for a section
/// more.
std::string rename_imports(std::string_view bytes, const StringMap& renamed, std::string_view origin);

/// Without the sections of debug information at its end, where GNU's linker puts them, and the symbols behind those.
std::string without_debug_sections(std::string_view bytes, std::string_view origin);

}  // namespace pkgbuild::binary
