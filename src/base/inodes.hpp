#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// A file's inode, size and time, which change when it is replaced or written to. Empty if it is missing.
std::string inode_stamp(const fs::path& file);

/// The value of a short extended attribute; empty if there is none. A link is not followed.
std::string extended_attribute(const fs::path& path, const char* name);

}  // namespace pkgbuild
