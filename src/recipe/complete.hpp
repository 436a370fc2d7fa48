#pragma once

#include "pkgbuild/recipe/render.hpp"

namespace pkgbuild::recipe {

/// Does to a front end's job what is the same for all formats: overrides, the target's requirements, the settings
/// `network` and `gpu_tests`, and the order of the outputs.
void complete(Job& job, const RenderOptions& options);

}  // namespace pkgbuild::recipe
