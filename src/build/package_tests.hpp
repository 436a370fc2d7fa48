#pragma once

#include "pkgbuild/build/inspect.hpp"
#include "workshop.hpp"

namespace pkgbuild::build {

/// Lets the workshop's solves use a package file, and returns its record.
spec::Record offer_file(Workshop& workshop, const fs::path& file);

struct TestSettings {
  /// Beside the test's own.
  Environment variables;
  bool network = false;
};

/// Runs the tests that a conda package carries, each in a fresh environment. Throws Failure at the first that fails.
TestReport test_conda_package(Workshop& workshop, const fs::path& file, const TestSettings& settings);

/// A launch without a script, for an environment that has these conda packages and meets `specs`.
Launch launch_with_packages(Workshop& workshop, const std::vector<fs::path>& packages, Strings specs);

/// Runs a check in the environment that `install` makes. Returns a line if it did not run.
Strings run_check(Workshop& workshop, const Check& check, const std::function<Launch()>& install,
                  const fs::path& recipe_folder);

/// On a machine without NVIDIA's driver, lets the launch load the toolkit's stub as libcuda.so.1, and says so.
void lend_driver_stub(Workshop& workshop, Launch& launch);

}  // namespace pkgbuild::build
