#pragma once

#include "pkgbuild/runner/runner.hpp"
#include "pkgbuild/variant/toolchain.hpp"

namespace pkgbuild::toolkit {

/// A toolkit as scripts see it.
struct Installed {
  /// For CUDA_HOME or ROCM_PATH.
  fs::path home;
  /// The link stub of libcuda; empty if there is none.
  fs::path driver_stub;
};

/// Asks the runner's nvcc or hipcc for its version. Throws Failure if it is missing, or is not the toolchain's.
Installed probe(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& scratch);
/// The same, but an image is asked only once, and its answer is kept in `cache`.
Installed probe_once(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& cache);

/// Throws Failure unless the nvcc in `home` is of the toolchain's release.
void check_supplied_nvcc(const runner::Runner& runner, const variant::Toolchain& toolchain, const runner::Mount& home,
                         const fs::path& scratch);

}  // namespace pkgbuild::toolkit
