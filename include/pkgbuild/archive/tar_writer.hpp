#pragma once

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/files.hpp"

namespace pkgbuild::archive {

/// Streams a tar of the files and symbolic links that `paths` name below `root`, in that order. Nothing of the
/// machine gets in: every member has owner 0, the given time, and mode 755 if its owner may execute it, else 644.
void write_tar(const fs::path& root, const Strings& paths, UnixTime timestamp, const Sink& sink);

/// No less than the number of bytes that `write_tar` gives.
std::uint64_t tar_size_bound(const fs::path& root, const Strings& paths);

}  // namespace pkgbuild::archive
