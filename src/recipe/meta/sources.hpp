#pragma once

#include "document.hpp"

namespace pkgbuild::recipe::meta {

/// The `source` section. Relative paths start at the recipe's `folder`.
std::vector<source::Source> read_sources(const Document& document, const fs::path& folder,
                                         const Environment& environment);

/// A path of the recipe's, which may start with RECIPE_DIR, as an absolute one.
fs::path recipe_path(std::string_view text, const fs::path& folder);

}  // namespace pkgbuild::recipe::meta
