#pragma once

#include "pkgbuild/source/git.hpp"

namespace pkgbuild::source {

/// Looks in the git folder `repository` only.
std::optional<Commit> find_commit(const fs::path& repository, const std::string& revision);

}  // namespace pkgbuild::source
