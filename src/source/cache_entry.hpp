#pragma once

#include "pkgbuild/base/lock.hpp"

namespace pkgbuild::source {

/// Exclusive to change a download or a mirror in the cache, shared to copy it.
FileLock lock_entry(const fs::path& entry, FileLock::Mode mode = FileLock::Mode::exclusive);

/// For a source that is needed while `FetchOptions::offline` is set.
[[noreturn]] void throw_not_cached(std::string_view url);

}  // namespace pkgbuild::source
