#pragma once

#include "budget.hpp"
#include "pkgbuild/jinja/value.hpp"

namespace pkgbuild::jinja {

/// Sizes are doubles so that a product cannot wrap around before it is checked.
inline void check_string_size(double size) {
  if (size > max_string_size) throw InputError(fmt::format("a text grows past {} MiB", max_string_size >> 20U));
}

inline void check_list_size(double size) {
  if (size > max_list_size) throw InputError(fmt::format("a list grows past {} items", max_list_size));
}

inline void check_string_size(const std::string& text) {
  check_string_size(static_cast<double>(text.size()));
}

inline void check_nesting(int depth, const Location& where = {}) {
  if (depth > max_nesting) throw InputError(where, fmt::format("nested more than {} levels deep", max_nesting));
}

}  // namespace pkgbuild::jinja
