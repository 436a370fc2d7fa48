#pragma once

#include "scope.hpp"

namespace pkgbuild::recipe::v1 {

/// The variant configuration: variants.yaml or else conda_build_config.yaml beside the recipe, the files of `-m`, the
/// flags and the target. Fills `session.typed_values`.
variant::Config load_variants(const fs::path& recipe, Session& session);

}  // namespace pkgbuild::recipe::v1
