#pragma once

#include "pkgbuild/nightly/plan_file.hpp"

namespace pkgbuild::nightly {

/// Crosses the plan's `matrix` with `seeds`, one cell for each recipe and flavour, and then applies `exclude` and
/// `include`. `folder` is the plan's.
std::vector<Cell> expand_matrix(const yaml::Node& plan, const std::vector<Cell>& seeds, const fs::path& folder,
                                const std::vector<fs::path>& toolchain_folders);

}  // namespace pkgbuild::nightly
