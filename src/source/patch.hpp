#pragma once

#include "pkgbuild/base/reporter.hpp"

namespace pkgbuild::source {

/// Finds the strip level and the line ends with which the patch applies to `folder`, and applies it. Throws InputError
/// if there are none.
void apply_patch(const fs::path& patch, const fs::path& folder, Reporter& reporter);

}  // namespace pkgbuild::source
