#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::payload {

/// The .py file that "a/__pycache__/b.cpython-312.pyc" or "a/b.pyc" is compiled from. Empty for any other file.
std::string source_of_bytecode(std::string_view path);

/// The .egg file or folder directly in `site_packages` that `path` is, or lies in. Empty if there is none.
std::string egg_of(std::string_view site_packages, std::string_view path);

}  // namespace pkgbuild::payload
