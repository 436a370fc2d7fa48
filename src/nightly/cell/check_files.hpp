#pragma once

#include "pkgbuild/base/reporter.hpp"
#include "pkgbuild/nightly/records.hpp"

namespace pkgbuild::nightly {

/// Lists the checks' files in `result`, and takes the numbers and short texts of each results.json. One that cannot be
/// read gets a warning.
void note_what_checks_left(const fs::path& cell_folder, CellResult& result, Reporter& reporter);

}  // namespace pkgbuild::nightly
