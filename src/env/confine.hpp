#pragma once

#include <span>

#include "pkgbuild/spec/record.hpp"

/// libmamba links a package wherever its lists and links lead, and it runs outside the runner. Each of these throws
/// Failure for a package that would make it write elsewhere than it should.
namespace pkgbuild::env {

/// The names come from a channel's index, and become paths in the cache and the prefix.
void check_names(const spec::Record& record);

/// The files that an unpacked package lists must lie in `folder`.
void check_listed_paths(const spec::Record& record, const fs::path& folder);

/// No file of these unpacked packages may lie below a link, theirs or the prefix's, that leaves `prefix`.
void check_links(std::span<const fs::path> packages, const fs::path& prefix);

}  // namespace pkgbuild::env
