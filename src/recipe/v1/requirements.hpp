#pragma once

#include "pkgbuild/recipe/output.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe::v1 {

/// A match spec as rattler-build writes it: "numpy=1.26" is "numpy 1.26.*", and "x 1.0 h0_0" is "x ==1.0 h0_0".
std::string canonical_spec(std::string_view match_spec);

/// An evaluated list of match specs and of pins, which are maps such as {pin_compatible: {name: numpy}}.
Requirements read_requirements(const yaml::Node& list);

/// Whether it is a name alone, which a variant key of that name pins.
bool is_bare(const Requirement& requirement);

Strings specs_of(const Requirements& requirements);

}  // namespace pkgbuild::recipe::v1
