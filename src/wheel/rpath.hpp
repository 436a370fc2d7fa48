#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::wheel {

/// The folder that an RPATH entry of `file` names; empty unless the entry starts with $ORIGIN.
std::optional<fs::path> origin_folder(std::string_view entry, const fs::path& file);

/// The entry that leads from `file` to `folder`. Both are relative to the wheel's root.
std::string origin_entry(const fs::path& file, const fs::path& folder);

}  // namespace pkgbuild::wheel
