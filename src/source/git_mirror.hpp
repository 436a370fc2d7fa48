#pragma once

#include "pkgbuild/base/lock.hpp"
#include "pkgbuild/source/git.hpp"

namespace pkgbuild::source {

/// Exclusive to change the cache entry, shared to copy it.
FileLock lock_entry(const fs::path& entry, FileLock::Mode mode = FileLock::Mode::exclusive);

std::optional<Commit> find_commit(const fs::path& repository, const std::string& revision);

}  // namespace pkgbuild::source
