#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// Removes what the AtomicFiles of killed processes left in `folder`. Each folder is searched once in a process.
void remove_abandoned_parts(const fs::path& folder);

}  // namespace pkgbuild
