#pragma once

#include "pkgbuild/payload/payload.hpp"

namespace pkgbuild::payload {

/// Whether one of a recipe's patterns picks `path`. In both dialects a folder's name picks all below it. conda-build's
/// wildcards are those of Python's glob: they stay within one folder and pass over hidden names.
bool picks(Dialect dialect, const Strings& patterns, std::string_view path);

/// For the keys that conda-build matches with fnmatch instead: skip_compile_pyc and no_link.
bool picks_by_name(Dialect dialect, const Strings& patterns, std::string_view path);

}  // namespace pkgbuild::payload
