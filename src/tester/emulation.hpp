#pragma once

#include "test_run.hpp"

namespace pkgbuild::tester {

/// Lets the workspace's scripts run an Arm host's programs under QEMU. Returns why they cannot, or else nothing.
std::string start_emulation(Workspace& workspace);

}  // namespace pkgbuild::tester
