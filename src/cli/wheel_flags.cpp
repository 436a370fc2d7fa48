#include "pkgbuild/cli/wheel_flags.hpp"

#include "pkgbuild/wheel/policy.hpp"

namespace pkgbuild::cli {

void WheelFlags::declare(Arguments& arguments) {
  declare_indexes(arguments);
  arguments.flag("--via-sdist", options_.via_sdist, "Build a Python project's sdist first, and the wheel from that");
  declare_repair(arguments);
  arguments.flag("--arch-in-version", options_.architectures_in_version,
                 "Name the GPU architectures in a wheel's local version");
}

void WheelFlags::declare_indexes(Arguments& arguments) {
  arguments.option("--index-url", options_.index_url, "URL", "pip's index, in place of that in your pip settings");
  arguments.option("--extra-index-url", options_.extra_index_urls, "URL", "A further index for pip");
  arguments.option("--find-links", options_.find_links, "DIR", "A folder or page of wheels for pip");
  arguments.flag("--pre", options_.pre, "Let pip take pre-releases");
}

void WheelFlags::declare_repair(Arguments& arguments) {
  arguments.option("--cuda-runtime", options_.cuda_runtime, "wheels|bundle|system",
                   "Where a wheel gets cudart, cuBLAS and the like (default: NVIDIA's wheels)");
  arguments.option("--manylinux", options_.manylinux, "POLICY", "Fail if a wheel needs more than this, such as 2_28");
  arguments.option("--bundle", options_.bundle, "PATTERN", "A library that a wheel must hold");
  arguments.option("--exclude", options_.exclude, "PATTERN", "A library that a wheel leaves to the user's system");
  arguments.flag("--strip", options_.strip, "Strip a wheel's binaries");
  arguments.flag("--no-local-version", no_local_version_, "Leave +cu126 out of a wheel's version, as PyPI demands");
}

build::WheelOptions WheelFlags::options() const {
  build::WheelOptions options = options_;
  if (no_local_version_) options.local_version = false;
  if (!options.manylinux.empty()) wheel::find_policy(options.manylinux, wheel::native_architecture());
  return options;
}

}  // namespace pkgbuild::cli
