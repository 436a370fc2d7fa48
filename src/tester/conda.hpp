#pragma once

#include "test_run.hpp"

namespace pkgbuild::tester {

struct TestSettings {
  /// Beside the test's own.
  Environment variables;
  bool network = false;
};

/// Runs the tests that a conda package carries, each in a fresh environment. Throws Failure at the first that fails.
Report test_conda_package(Workspace& workspace, const fs::path& file, const TestSettings& settings);

/// A launch without a script, for an environment that has these conda packages and meets `specs`.
ScriptRun launch_with_packages(Workspace& workspace, const std::vector<fs::path>& packages, Strings specs);

}  // namespace pkgbuild::tester
