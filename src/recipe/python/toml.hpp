#pragma once

#include "pkgbuild/yaml/node.hpp"

/// All throw InputError with the line and column for malformed TOML. Dates and times become text.
namespace pkgbuild::recipe::python {

Json parse_toml(std::string_view text, const std::string& origin);

/// As a tree that knows where each value stands. Strings are its quoted scalars.
yaml::Node parse_toml_tree(std::string_view text, const std::string& origin);

/// The table that a dotted KEY=VALUE makes. VALUE is TOML if it starts like an array, a table or a
/// string, and otherwise plain text, so that 3.10 and 2_28 stay as they are.
yaml::Node parse_assignment(std::string_view assignment, const std::string& origin);

}  // namespace pkgbuild::recipe::python
