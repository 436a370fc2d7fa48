#pragma once

#include <functional>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// What this process may use, within its CPU affinity and cgroup limits.
struct Resources {
  unsigned cores = 1;
  std::uint64_t memory = 0;
};
const Resources& machine_resources();

/// Lowers `resources` to the limits of the cgroups that `membership` (the text of /proc/self/cgroup) names.
Resources within_cgroup(Resources resources, std::string_view membership, const fs::path& cgroup_root);

/// Calls `work(0)` to `work(count - 1)` on up to `threads` threads (0: all cores). After an exception no new work
/// starts, and the first one is rethrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work, unsigned threads = 0);

}  // namespace pkgbuild
