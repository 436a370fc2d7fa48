#pragma once

#include "link.hpp"

namespace pkgbuild::env {

/// Whether a text file's first line is made to fit Linux's limit, once the prefix is in it.
enum class Shebang { kept, shortened };

/// Installs one file of a package as its `entry` in info/paths.json says: with the prefix replaced, linked or copied.
/// The folder of `to` must exist.
void place_file(const LinkRequest& request, const Json& entry, const fs::path& from, const fs::path& to,
                Shebang shebang);

/// Records that the package unpacked in `folder` is installed, with these files.
void write_conda_meta(const LinkRequest& request, const spec::Record& record, const fs::path& folder,
                      const Strings& files);

}  // namespace pkgbuild::env
