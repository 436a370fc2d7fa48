#pragma once

#include "pkgbuild/base/text.hpp"

/// Patterns as recipe.yaml spells them: `*` also matches `/`, `**/` is any folders or none, `{a,b}` is either.
namespace pkgbuild {

/// Whether `pattern` matches the whole of `path`.
bool globset_match(std::string_view pattern, std::string_view path);

/// Whether one of `patterns` matches `path` or a folder above it.
bool globset_covers(const Strings& patterns, std::string_view path);

/// Whether `path` is covered by `include` (or that is empty) and not by `exclude`.
bool globset_selects(const Strings& include, const Strings& exclude, std::string_view path);

}  // namespace pkgbuild
