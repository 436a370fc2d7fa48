#pragma once

#include "wheel_tools.hpp"

namespace pkgbuild::build {

/// Installs each of a job's wheels in a clean environment, imports it and runs its test commands. Throws Failure at
/// the first fault, and returns a line for each test that did not run.
Strings test_wheels(Workshop& workshop, const LockedJob& locked, const std::vector<Artifact>& artifacts);

/// The toolkit that the wheel's local version names. Throws InputError for a wheel of another platform.
Purpose purpose_of_wheel(const fs::path& file, const std::vector<fs::path>& config_folders);

/// Installs and imports a wheel that was built earlier. Its test commands are not in it.
void test_wheel_file(Workshop& workshop, const fs::path& file);

/// A launch without a script, for an environment that has the job's last wheel and these conda packages.
Launch launch_with_wheel(Workshop& workshop, const LockedJob& locked, const std::vector<Artifact>& artifacts,
                         const Strings& conda_requirements);

}  // namespace pkgbuild::build
