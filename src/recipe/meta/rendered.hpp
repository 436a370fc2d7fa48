#pragma once

#include "pkgbuild/recipe/finalize.hpp"

namespace pkgbuild::recipe::meta {

/// For info/recipe: a meta.yaml with everything resolved and the solved environments, and the variant.
StringMap rendered_files(const Output& output, const Solution& solution, const Metadata& metadata);

}  // namespace pkgbuild::recipe::meta
