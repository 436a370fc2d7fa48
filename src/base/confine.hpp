#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// Starts the name of each TemporaryFolder.
inline constexpr std::string_view temporary_stem = "pkgbuild-tmp-";

/// Scripts and archives fill temporary folders, and a link of theirs must not lead our own writes elsewhere. Throws
/// Failure if `folder` is in a temporary folder by its name, but not once links are followed.
void require_confined(const fs::path& folder);

}  // namespace pkgbuild
