#pragma once

#include "pkgbuild/yaml/node.hpp"

/// Both throw InputError with the line and column for malformed TOML. Dates and times become text.
namespace pkgbuild::recipe::python {

Json parse_toml(std::string_view text, const std::string& origin);

/// As a tree that knows where each value stands. Strings are its quoted scalars.
yaml::Node parse_toml_tree(std::string_view text, const std::string& origin);

}  // namespace pkgbuild::recipe::python
