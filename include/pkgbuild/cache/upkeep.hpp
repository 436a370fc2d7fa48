#pragma once

#include "pkgbuild/base/lock.hpp"

namespace pkgbuild::cache {

/// Held by every build. The parts of the cache that have no locks of their own are cleaned only while nobody holds it.
FileLock mark_in_use(const fs::path& root);

struct Usage {
  /// The folder's name.
  std::string kind;
  /// A file with several hard links counts once, under the first kind that has it.
  std::uint64_t bytes = 0;
};
std::vector<Usage> measure(const fs::path& root);

/// Removes what was used longest ago until the cache is within `limit`, leaving what is in use. Returns the bytes
/// freed.
std::uint64_t trim(const fs::path& root, std::uint64_t limit);

/// The same, if it has not been done for a day: measuring takes seconds.
void trim_daily(const fs::path& root, std::uint64_t limit);

}  // namespace pkgbuild::cache
