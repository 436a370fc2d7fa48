#pragma once

#include "workspace/workspace.hpp"

/// Tests finished packages, each in a fresh environment. It needs nothing of the build that made them.
namespace pkgbuild::tester {

using workspace::MountedFolder;
using workspace::Prefix;
using workspace::ScriptRun;
using workspace::Workspace;

struct Report {
  std::size_t run = 0;
  /// A line for each test that did not run.
  Strings skipped;
};

/// A run without a script, in a test environment that has `package`.
ScriptRun test_run(const Workspace& workspace, const Prefix& prefix, const spec::Record& package);

/// Whether a package with this audit report cannot be loaded without NVIDIA's driver.
bool needs_driver(std::string_view audit_report);
/// On a machine without NVIDIA's driver, lets the launch load the toolkit's stub as libcuda.so.1, and says so.
void lend_driver_stub(Workspace& workspace, ScriptRun& launch);

}  // namespace pkgbuild::tester
