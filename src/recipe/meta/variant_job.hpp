#pragma once

#include "key_finder.hpp"
#include "recipe_file.hpp"

namespace pkgbuild::recipe::meta {

/// What stays the same from variant to variant.
struct Recipe {
  RecipeFile& file;
  const Outline& outline;
  KeyFinder& finder;
  const variant::Config& config;
  const RenderOptions& options;
  Reporter& reporter;
};

struct VariantJob {
  Job job;
  /// Equal for variants that can share their sources and their top-level build.
  std::string top_level_key;
};

/// The recipe's job for one variant; it has no outputs if they are all skipped.
VariantJob read_job(const Recipe& recipe, const variant::Variant& variant);

}  // namespace pkgbuild::recipe::meta
