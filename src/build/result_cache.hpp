#pragma once

#include "key.hpp"

/// The caches of finished packages and of their tests' verdicts.
namespace pkgbuild::build {

struct Made {
  /// Relative to the folder that holds them.
  std::vector<Artifact> artifacts;
  /// What the user was told meanwhile. A restored build says it again: its packages deserve the same warnings.
  Json diagnostics;
  Strings backend_requirements;
  Strings late_packages;
  /// The spec's key as it stood at the end, with those requirements. Empty without a cache.
  StringMap key;
};

/// Links the packages that the cache has for `spec` into `folder`. Otherwise `make` first writes them below the folder
/// that it is given. Either way the spec gains what its back end asked for.
Made restore_or_make(Workspace& workspace, BuildSpec& spec, const fs::path& folder,
                     const std::function<Made(const fs::path&)>& make);

/// Calls `test`, unless it has passed under this key. Returns the tests that were skipped.
Strings recall_or_test(const workspace::Settings& settings, const cache::Key& key,
                       const std::function<Strings()>& test);

}  // namespace pkgbuild::build
