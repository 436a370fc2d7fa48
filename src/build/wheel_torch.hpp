#pragma once

#include "workshop.hpp"

namespace pkgbuild::build {

struct Torch {
  /// Such as "2.11.0+cu130".
  std::string version;
  /// The files in its `lib` folder.
  Strings libraries;
};

/// If the launch's Python has a torch: checks that it is for the workshop's toolkit, and makes the launch compile to
/// match it. `site` is where pip's packages are.
std::optional<Torch> adopt_torch(Workshop& workshop, Launch& launch, const Place& site);

}  // namespace pkgbuild::build
