#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild::runner {

/// Moves the changes that overlayfs recorded in `upper` into `lower`, by renames and removals alone.
void merge_overlay(const fs::path& upper, const fs::path& lower);

}  // namespace pkgbuild::runner
