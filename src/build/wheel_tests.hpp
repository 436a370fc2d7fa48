#pragma once

#include "spec.hpp"

namespace pkgbuild::build {

/// Tests each of a job's wheels with every Python and torch that it serves. See `Packager::test`.
Strings test_wheels(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts);

/// A launch without a script, for an environment that has the job's last wheel and these conda packages.
ScriptRun launch_with_wheel(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts,
                            const Strings& conda_requirements);

}  // namespace pkgbuild::build
