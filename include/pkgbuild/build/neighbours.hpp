#pragma once

#include "pkgbuild/build/build.hpp"

/// conda-build builds a requirement that no channel has from a recipe which lies nearby under the package's name.
namespace pkgbuild::build {

/// The folder NAME or NAME-feedstock, or the `recipe` folder in it, beside the job's recipe folder or one level up.
std::optional<fs::path> neighbouring_recipe(const recipe::Job& job, const std::string& name);

/// `plan` with the jobs of such recipes, for the build and host requirements of each meta.yaml. It solves only for
/// the requirements that have a neighbour.
plan::Plan with_neighbours(plan::Plan plan, const std::function<plan::Plan(const fs::path&)>& render,
                           const Options& options, Reporter& reporter);

}  // namespace pkgbuild::build
