#pragma once

#include "pkgbuild/base/digest.hpp"

namespace pkgbuild::source {

/// CEP 19's digest of a folder. `skip` holds whole paths; one that ends in `/` stands for all below it too.
std::string content_digest(const fs::path& folder, Algorithm algorithm, const Strings& skip);

}  // namespace pkgbuild::source
