#pragma once

#include "key_finder.hpp"
#include "reader.hpp"

namespace pkgbuild::recipe::meta {

/// What conda-build reads off the text of one package, rather than off its values.
struct Usage {
  variant::KeySet keys;
  bool names_compiler = false;
  /// Whether numpy is pinned to its minor version.
  bool pins_numpy = false;
  /// Whether `build/string` has `h{{ PKG_HASH }}`, without which conda-build leaves the placeholder in it.
  bool asks_for_hash = false;
};

/// `written` is the recipe's text, and `selected` that text after the variant's selectors.
Usage find_usage(const Package& package, const Outline& written, const Outline& selected, KeyFinder& finder,
                 const variant::Config& config);

}  // namespace pkgbuild::recipe::meta
