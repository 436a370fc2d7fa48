#pragma once

#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe::v1 {

/// Looks at the keys of every branch of a recipe. Warns of each unknown one, and throws InputError for one that
/// rattler-build knows and pkgbuild does not implement.
void check_keys(const yaml::Node& recipe, Reporter& reporter);

}  // namespace pkgbuild::recipe::v1
