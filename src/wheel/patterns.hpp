#pragma once

#include <algorithm>

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::wheel {

/// A pattern also matches a library's name without its numbers: "libfoo.so" matches libfoo.so.1.
inline bool matches_library(const std::string& pattern, std::string_view name) {
  return wildcard_match(pattern, name) || wildcard_match(pattern + ".[0-9]*", name);
}

inline bool matches_any(const Strings& patterns, std::string_view name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return matches_library(pattern, name); });
}

}  // namespace pkgbuild::wheel
