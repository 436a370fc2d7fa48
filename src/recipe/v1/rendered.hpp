#pragma once

#include "draft.hpp"
#include "pkgbuild/recipe/finalize.hpp"

/// What a package records of its recipe (CEP 40).
namespace pkgbuild::recipe::v1 {

/// variant_config.yaml, and the part of rendered_recipe.yaml that is known before the solve.
StringMap recipe_files(const Draft& draft, const Output& output);

/// The whole of rendered_recipe.yaml. It holds no time and no path of this machine, so that builds are reproducible.
std::string rendered_recipe(const Job& job, const Output& output, const Solution& shared, const Solution& own,
                            const Metadata& metadata);

}  // namespace pkgbuild::recipe::v1
