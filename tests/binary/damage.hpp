#pragma once

#include <random>

#include "support/testing.hpp"

namespace pkgbuild::testing {

/// Hands `read` copies of `bytes` that are cut short or changed in a few places, and counts those it refuses.
/// Anything but an InputError fails the test.
inline int count_refusals(const std::string& bytes, int rounds, const std::function<void(std::string_view)>& read) {
  std::mt19937 random(static_cast<unsigned>(bytes.size()));
  int refused = 0;
  for (int round = 0; round < rounds; ++round) {
    std::string damaged = bytes.substr(0, round % 4 == 0 ? 1 + random() % bytes.size() : bytes.size());
    for (int change = 0; change < 4; ++change) {
      // Tables lie at both ends of a file.
      const std::size_t near_edge = random() % std::min<std::size_t>(damaged.size(), 2048);
      damaged[change % 2 == 0 ? near_edge : damaged.size() - 1 - near_edge] =
          static_cast<char>(round % 2 == 0 ? 0xff : random());
    }
    try {
      read(damaged);
    } catch (const InputError&) {
      ++refused;
    }
  }
  return refused;
}

}  // namespace pkgbuild::testing
