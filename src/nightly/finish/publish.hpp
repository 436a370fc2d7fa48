#pragma once

#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::nightly {

/// Sends each destination, as one set, the builds that it does not have yet, and then prunes it. What became of each
/// file, and every fault, goes into `run`.
void publish(const Workspace& workspace, const Start& start, Run& run);

/// From the cell's first destination, or from the output folder if it was not published.
Strings install_commands(const Workspace& workspace, const CellResult& result);

}  // namespace pkgbuild::nightly
