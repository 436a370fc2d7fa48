#pragma once

#include "pkgbuild/base/reporter.hpp"

#include <vector>

namespace pkgbuild::channel {

/// Copies finished conda packages to `folder/SUBDIR/` and wheels to below `folder/wheels/`, replacing files of the
/// same name, and then updates the indexes. Safe beside other processes. Returns the new paths, in the given order.
std::vector<fs::path> add_to_folder(const fs::path& folder, const std::vector<fs::path>& files, Reporter& reporter);

}  // namespace pkgbuild::channel
