#pragma once

#include "pkgbuild/archive/zip_writer.hpp"

namespace pkgbuild::wheel {

/// Packs an unpacked wheel with a new RECORD, without writing to `root`. `file` appears whole or not at all. Throws
/// InputError if its name disagrees with METADATA or WHEEL.
void write(const fs::path& root, const fs::path& file, const archive::ZipOptions& options);

}  // namespace pkgbuild::wheel
