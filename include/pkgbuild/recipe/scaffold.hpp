#pragma once

#include "pkgbuild/recipe/output.hpp"

namespace pkgbuild::recipe {

struct ScaffoldOptions {
  /// meta_yaml or recipe_yaml.
  Format format = Format::meta_yaml;
  /// Empty: what the project says, or else the folder's name and 0.1.0.
  std::string name;
  std::string version;
};

/// Starts a recipe from the templates in share/init. A Python or CMake project in `folder` gets it in `recipe/`; any
/// other folder gets it at the top, with a small CUDA library in `src/`. Returns the new files, the recipe first.
/// Throws InputError, and writes nothing, if a recipe or one of those files exists.
std::vector<fs::path> scaffold(const fs::path& folder, const ScaffoldOptions& options);

}  // namespace pkgbuild::recipe
