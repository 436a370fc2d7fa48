#pragma once

#include "test_run.hpp"
#include "workspace/pip.hpp"

namespace pkgbuild::tester {

/// Beside a wheel that a build made lies what its tests need, for they may run long after the build.
inline constexpr std::string_view test_files_folder = "test-files";
inline constexpr std::string_view system_libraries_folder = "system-libraries";

/// A wheel, and what is to be installed with it.
struct Installation {
  fs::path wheel;
  Strings conda_requirements;
  Strings pip_requirements;
  /// Its records follow from `conda_requirements`.
  workspace::Python python;
  /// Wheels that pip may take beside those of its indexes.
  std::vector<fs::path> siblings;
};

/// A run without a script, in a clean environment that has the installation.
ScriptRun launch_with_wheel(Workspace& workspace, Installation installation);

/// Imports the wheel and runs the test commands of the output that it was built from. Throws Failure at the first
/// fault, and returns a line for each test that did not run.
Strings test_wheel(Workspace& workspace, Installation installation, const recipe::Output& output, bool network);
/// Only imports it, since a wheel does not carry its test commands.
Strings test_wheel_file(Workspace& workspace, const fs::path& file);

}  // namespace pkgbuild::tester
