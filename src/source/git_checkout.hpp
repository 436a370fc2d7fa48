#pragma once

#include "pkgbuild/source/git.hpp"

namespace pkgbuild::source {

/// A commit with the commits of its submodules, all in the cache.
struct GitTree {
  std::string url;
  Commit commit;
  /// Within the parent; empty at the top.
  fs::path path;
  std::vector<GitTree> submodules;
};

GitTree fetch_git(const GitSource& source, const FetchOptions& options, Reporter& reporter);

/// Makes the empty `folder` a work tree whose repositories are its own, so that git works where the cache is not seen.
void check_out(const GitTree& tree, std::optional<bool> lfs, const fs::path& folder, const FetchOptions& options,
               Reporter& reporter);

}  // namespace pkgbuild::source
