#pragma once

#include "pkgbuild/runner/runner.hpp"
#include "pkgbuild/variant/toolchain.hpp"

namespace pkgbuild::build {

/// A toolkit that an image supplies. Paths are as programs in the image see them.
struct Toolkit {
  /// For CUDA_HOME or ROCM_PATH.
  fs::path home;
  /// The link stub of libcuda; empty if there is none.
  fs::path driver_stub;
};

/// Asks the image's nvcc or hipcc for its version. Throws Failure if it is missing, or is not the toolchain's.
Toolkit probe_toolkit(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& scratch);

}  // namespace pkgbuild::build
