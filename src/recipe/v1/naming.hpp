#pragma once

#include "draft.hpp"

namespace pkgbuild::recipe::v1 {

/// An output with its build string, and with its pins of siblings resolved.
struct Package {
  const Draft* draft = nullptr;
  Output output;
  /// One for each of the draft's stages.
  std::vector<Step> stages;
  /// Indexes of the earlier packages that it needs to build, or pins.
  std::set<std::size_t> needs;
};

/// Each package after those it needs, and once, however many variants gave it. The results point into `drafts`.
/// Throws InputError if outputs need each other to build or pin each other exactly.
std::vector<Package> name_packages(const std::vector<Draft>& drafts);

}  // namespace pkgbuild::recipe::v1
