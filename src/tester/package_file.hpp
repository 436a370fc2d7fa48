#pragma once

#include "test_run.hpp"

namespace pkgbuild::tester {

/// Tests a conda package or wheel, whichever tool built it, with the toolkit that it names. Throws InputError for one
/// of a platform that cannot be run here, and Failure if a test fails.
Report test_file(workspace::Context& context, const fs::path& file, const std::vector<fs::path>& config_folders);

}  // namespace pkgbuild::tester
