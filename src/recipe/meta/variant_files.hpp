#pragma once

#include "../front_end.hpp"

namespace pkgbuild::recipe::meta {

struct VariantFiles {
  /// As they were read, from the weakest to the strongest.
  std::vector<variant::Config> files;
  /// With conda-build's defaults below them, and the options above.
  variant::Config config;
};

/// Reads the conda_build_config.yaml of the home folder, of the current folder and of the recipe's, then the `-m`
/// files.
VariantFiles load_variant_files(const fs::path& recipe_folder, const RenderOptions& options, Reporter& reporter);

}  // namespace pkgbuild::recipe::meta
