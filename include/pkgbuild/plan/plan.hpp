#pragma once

#include "pkgbuild/recipe/render.hpp"

namespace pkgbuild::plan {

struct Node {
  recipe::Job job;
  /// Indexes of earlier nodes whose packages this one needs to build or test.
  std::vector<std::size_t> needs;
};

/// Jobs in the order they can be built.
using Plan = std::vector<Node>;

/// Drops repeated jobs and sorts the rest. Throws InputError for a cycle, or for two variants with one file name.
Plan order(std::vector<recipe::Job> jobs);

/// Renders each recipe, or folder of recipes, for each target (or once, without any), and orders the jobs.
Plan make_plan(const std::vector<fs::path>& recipes, const std::vector<variant::Target>& targets,
               const recipe::RenderOptions& options, Reporter& reporter);

}  // namespace pkgbuild::plan
