#pragma once

#include "workspace.hpp"

namespace pkgbuild::workspace {

struct Torch {
  /// Such as "2.11.0+cu130".
  std::string version;
  /// The files in its `lib` folder.
  Strings libraries;
};

/// If the launch's Python has a torch: checks that it is for the workspace's toolkit, and makes the launch compile to
/// match it. `site` is where pip's packages are.
std::optional<Torch> adopt_torch(Workspace& workspace, ScriptRun& launch, const MountedFolder& site);

}  // namespace pkgbuild::workspace
