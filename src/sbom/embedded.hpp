#pragma once

#include "pkgbuild/base/files.hpp"

namespace pkgbuild::sbom {

/// Someone else's library inside a package.
struct Embedded {
  enum class Linkage { bundled, statically };

  /// Such as "libcudart".
  std::string name;
  Linkage linkage = Linkage::bundled;
  /// In the package: the copies, or the files that it is linked into.
  Strings files;

  [[nodiscard]] bool is_from_nvidia() const;
};

/// The copies of NVIDIA's libraries below `root`, and those that are linked in statically. `copies` are the paths of
/// further libraries that were bundled. Sorted by name.
std::vector<Embedded> find_embedded(const fs::path& root, const Strings& copies);

}  // namespace pkgbuild::sbom
