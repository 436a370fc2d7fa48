#pragma once

#include "pkgbuild/nightly/selection.hpp"
#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::nightly {

/// What is asked of a plan.
struct Request {
  Strings only;
  std::optional<Shard> shard;
  std::optional<UnixTime> stamp;
  /// For the branch condition, in place of what CI's variables or git say.
  std::string branch;
  bool publish = true;
  /// Builds also the cells whose inputs have not changed.
  bool rebuild = false;
  /// Starts anew, even if the last run could be resumed.
  bool fresh = false;
};

/// The unfinished run that `request` carries on: one that was asked the same, less than 12 hours ago.
std::optional<Start> run_to_resume(const Workspace& workspace, const Request& request);

/// Fixes the stamp, the commits, each cell's version and what it needs. Renders, but neither solves nor writes to the
/// output folder. A recipe or repository that fails is the error of its own cells.
Start survey(const Workspace& workspace, const Request& request);

/// Why a cell with these inputs must be built, given its last good build; empty if none of them changed.
std::string reason_to_build(const StringMap& inputs, const std::optional<CellResult>& latest, bool rebuild);

}  // namespace pkgbuild::nightly
