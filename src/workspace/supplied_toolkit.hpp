#pragma once

#include "pkgbuild/cache/store.hpp"
#include "pkgbuild/env/repository.hpp"

namespace pkgbuild::workspace {

class Context;
class Workspace;
struct WorkspaceRequest;

/// A CUDA toolkit from a folder, archives, conda packages or wheels, laid out in the cache as NVIDIA's installer would.
struct SuppliedToolkit {
  cache::Entry entry;
  /// The digest of each archive, package or wheel by its file name, or the folder's.
  StringMap parts;
  /// For a toolkit from wheels: conda packages of its libraries, as files in `entry`.
  env::Records stand_ins;

  [[nodiscard]] fs::path home() const { return entry.folder / "cuda"; }
};

/// Puts it together unless the cache has it. Throws Failure if its nvcc is of another release.
SuppliedToolkit supply_toolkit(Context& context, const WorkspaceRequest& request, const Workspace& workspace);

/// Says which of a package's dependencies only stand-ins have met.
void warn_of_unpublished(Workspace& workspace, const spec::Record& package);

}  // namespace pkgbuild::workspace
