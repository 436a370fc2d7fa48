#pragma once

#include "pkgbuild/payload/payload.hpp"
#include "pkgbuild/source/source.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe::v1 {

/// An evaluated `source` list. Relative paths start at the recipe's `folder`.
std::vector<source::Source> read_sources(const yaml::Node& list, const fs::path& folder);

/// A list of patterns, or a map of `include` and `exclude`.
payload::Patterns read_patterns(const yaml::Node& node);

}  // namespace pkgbuild::recipe::v1
