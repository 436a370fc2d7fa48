#pragma once

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// False where the filesystem refuses, or `to` exists.
bool try_hard_link(const fs::path& from, const fs::path& to);

/// Replaces `to`, whose folder must exist.
void link_or_copy(const fs::path& from, const fs::path& to);

/// Makes the folder `to` hold exactly what `from` holds, as hard links, and touches only what differs. So it takes a
/// fraction of the time of `copy_tree` where `to` was such a mirror before. What cannot be linked is copied.
void mirror_with_hard_links(const fs::path& from, const fs::path& to);

}  // namespace pkgbuild
