#pragma once

#include "pkgbuild/base/machine.hpp"

namespace pkgbuild::nightly {

struct Task {
  /// Indexes of earlier tasks that must have ended.
  std::vector<std::size_t> needs;
  Resources resources;
};

/// Calls `work` for each task, on as many threads at once as fit in `machine`, and at most `limit`. A task that is
/// larger than the machine runs alone. After an exception nothing new starts, and the first one is rethrown.
void run_pool(const std::vector<Task>& tasks, const Resources& machine, std::size_t limit,
              const std::function<void(std::size_t)>& work);

}  // namespace pkgbuild::nightly
