#pragma once

#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::nightly {

/// If one of the cell's destinations has a file of the name of one of `packages`: one above the highest build number
/// that it has of that name and version.
std::optional<std::int64_t> next_build_number(const Workspace& workspace, const Cell& cell,
                                              const std::vector<Package>& packages, bool even_if_identical);

}  // namespace pkgbuild::nightly
