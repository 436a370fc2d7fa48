#pragma once

#include <chrono>
#include <cstdint>

namespace pkgbuild::net {

/// How long to wait after the `attempt`th transient error: 2 s, 8 s, 32 s, and then 2 minutes.
inline std::chrono::seconds pause_after(std::int64_t attempt) {
  return std::chrono::seconds{attempt > 3 ? 120 : std::int64_t{1} << ((2 * attempt) - 1)};
}

}  // namespace pkgbuild::net
