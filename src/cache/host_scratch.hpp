#pragma once

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cache/store.hpp"

namespace pkgbuild::cache {

/// Holds the named temporary folders of builds without isolation. They lie apart from the others, so that the next
/// build finds what a killed one left, and avoids that name.
inline fs::path host_scratch(const fs::path& root) {
  return scratch_folder(root) / "host";
}

inline void sweep_host_scratch(const fs::path& root) {
  if (fs::exists(host_scratch(root))) const TemporaryFolder sweeps(host_scratch(root));
}

}  // namespace pkgbuild::cache
