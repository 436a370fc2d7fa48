#pragma once

#include "pkgbuild/recipe/render.hpp"

/// conda-build's meta.yaml.
namespace pkgbuild::recipe::meta {

/// One job for each variant of the top-level build, with the outputs of all the variants that share it.
std::vector<Job> render(const fs::path& file, const RenderOptions& options, Reporter& reporter);

}  // namespace pkgbuild::recipe::meta
