#pragma once

#include "scope.hpp"

namespace pkgbuild::recipe::v1 {

/// The variant configuration: variants.yaml or else conda_build_config.yaml beside the recipe, the files of `-m`, the
/// flags and the target. Fills `session.typed_values`.
variant::Config load_variants(const fs::path& recipe, Session& session);

/// The `target_platform` that those files give, if any.
std::optional<std::string> platform_of_variant_files(Session& session);

}  // namespace pkgbuild::recipe::v1
