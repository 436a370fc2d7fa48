#pragma once

#include "document.hpp"

namespace pkgbuild::recipe::meta {

/// Warns of each key that conda-build does not know, and throws for one that it knows and pkgbuild does not implement.
void check_keys(const yaml::Node& root, Reporter& reporter);

}  // namespace pkgbuild::recipe::meta
