#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

std::string_view version();
/// The linker's digest of this very program.
std::string build_id();
const fs::path& own_executable();

/// Holds the repository's `configs`, `docker` and `share` folders.
fs::path data_folder();

/// Looks in the colon-separated `search_path`, then in the system's usual folders.
std::optional<fs::path> find_program(std::string_view name, std::string_view search_path = {});

/// A program that is installed with pkgbuild: bwrap, ccache, git, lbzip2, patch or patchelf. Throws if it is missing.
std::string helper_program(std::string_view name);

}  // namespace pkgbuild
