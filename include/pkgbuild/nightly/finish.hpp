#pragma once

#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::nightly {

/// Publishes and prunes, writes the reports, and runs the plan's `on_failure` if anything failed. A cell without a
/// result has failed. The caller holds the plan's lock.
Run finish(const Workspace& workspace, const Start& start);

/// Runs `on_failure` for a run that could not even end in a report.
void announce_failure(const Workspace& workspace, const std::string& message);

}  // namespace pkgbuild::nightly
