#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// Records the names, sizes and times of all files below `folder` in the file `stamp`, which lies outside it.
void stamp_tree(const fs::path& folder, const fs::path& stamp);
/// Whether a file has come, gone or been written to since. Without a stamp nothing is known to have.
bool has_tree_changed(const fs::path& folder, const fs::path& stamp);

}  // namespace pkgbuild
