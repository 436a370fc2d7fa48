#pragma once

#include "pkgbuild/recipe/requirement_lists.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe::v1 {

/// A match spec as rattler-build writes it: "numpy=1.26" is "numpy 1.26.*", and "x 1.0 h0_0" is "x ==1.0 h0_0".
std::string canonical_spec(std::string_view match_spec);

/// The match spec of a package that a variant key pins to `value`. A plain version stands for all that start with it.
std::string spec_with_variant(std::string_view name, std::string_view value);

/// An evaluated list of match specs and of pins, which are maps such as {pin_compatible: {name: numpy}}.
Requirements read_requirements(const yaml::Node& list);

/// Whether it is a name alone, which a variant key of that name pins.
bool is_bare(const Requirement& requirement);

}  // namespace pkgbuild::recipe::v1
