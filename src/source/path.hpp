#pragma once

#include "pkgbuild/source/source.hpp"

namespace pkgbuild::source {

/// A digest of the names, contents and executable bits of the files that `copy_path` would copy, without those of
/// .git. A file is read only if it changed since the last call.
std::string fingerprint_path(const PathSource& source, const FetchOptions& options);

void copy_path(const PathSource& source, const fs::path& folder, const FetchOptions& options);

}  // namespace pkgbuild::source
