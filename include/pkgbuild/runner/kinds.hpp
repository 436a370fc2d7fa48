#pragma once

#include "pkgbuild/runner/runner.hpp"

namespace pkgbuild::runner {

/// All that a runner is started from.
struct Request {
  /// The caller's.
  const Environment& environment;
  /// For temporary folders, on the filesystem of later mounts.
  fs::path scratch;
  /// Empty unless the kind `takes_image`.
  std::string image;
  Pull pull = Pull::missing;
  Reporter& reporter;
};

struct Kind {
  std::string_view name;
  std::unique_ptr<Runner> (*start)(const Request&);
  bool takes_image = false;
};

/// What `--runner` takes: "auto", and each kind's name.
Strings runner_choices();
/// Null for "auto".
const Kind* find_kind(std::string_view name);

/// What "auto" stands for: Docker if there is an image, else the sandbox, else the host with a warning.
std::unique_ptr<Runner> start_fitting_runner(const Request& request);

// Every kind: its name, the function in a file of src/runner that starts it, and whether it takes an image.
// clang-format off
#define PKGBUILD_RUNNERS(ROW) \
  ROW("docker", start_docker, true) \
  ROW("sandbox", start_sandbox, false) \
  ROW("host", start_host, false)
// clang-format on

#define PKGBUILD_DECLARE_RUNNER(name, start, takes_image) std::unique_ptr<Runner> start(const Request& request);
PKGBUILD_RUNNERS(PKGBUILD_DECLARE_RUNNER)

}  // namespace pkgbuild::runner
