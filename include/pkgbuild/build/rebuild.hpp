#pragma once

#include "pkgbuild/build/build.hpp"

namespace pkgbuild::build {

struct RebuildRequest {
  fs::path package;
  /// Empty: the recipe that the package carries.
  fs::path recipe;
  std::vector<fs::path> config_folders;
};

struct Difference {
  std::string path;
  /// "differs", "is new" or "is missing".
  std::string what;
};

struct Rebuilt {
  std::string sha256;
  bool identical = false;
  /// Empty also where only the archive around the files differs.
  std::vector<Difference> differences;
  /// The new package, which is kept unless it is identical.
  fs::path file;
};

/// Builds a package again from its lock, without a solve and without cached results or objects, and compares the two.
Rebuilt rebuild(const RebuildRequest& request, Options options, Reporter& reporter);

}  // namespace pkgbuild::build
