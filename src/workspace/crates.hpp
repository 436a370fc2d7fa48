#pragma once

#include "workspace.hpp"

namespace pkgbuild::workspace {

/// Downloads what these Cargo.toml files need, with the user's own settings for cargo, so that `launch` can do without
/// the network.
void fetch_crates(Workspace& workspace, const Strings& manifests, ScriptRun& launch);

}  // namespace pkgbuild::workspace
