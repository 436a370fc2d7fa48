#pragma once

#include "pkgbuild/recipe/render.hpp"

/// The front end for recipe.yaml (CEPs 13, 14, 39 and 41). For each variant it evaluates the file's conditions and
/// expressions to plain YAML (`Draft`), noting which variant keys that reads; then it names each package and reads the
/// plain YAML into an `Output`.
namespace pkgbuild::recipe::v1 {

/// `file` is absolute.
std::vector<Job> render(const fs::path& file, const RenderOptions& options, Reporter& reporter);

}  // namespace pkgbuild::recipe::v1
