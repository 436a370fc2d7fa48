#pragma once

#include "pkgbuild/cli/command.hpp"
#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::cli {

/// For the plan in `file`, whose contents are `text`. An empty `output_folder` leaves that to the plan.
nightly::Workspace nightly_workspace(const Context& context, const fs::path& file, std::string text,
                                     const fs::path& output_folder);

}  // namespace pkgbuild::cli
