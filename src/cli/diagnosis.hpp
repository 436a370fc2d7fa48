#pragma once

#include "pkgbuild/cli/command.hpp"
#include "pkgbuild/env/repository.hpp"
#include "pkgbuild/variant/toolchain.hpp"

namespace pkgbuild::cli {

/// What `pkgbuild doctor` found out about one thing that builds use.
struct Diagnosis {
  /// With `note`, builds work, but not all of them or not as well as they could.
  enum class Status { ok, note, missing };

  std::string name;
  Status status = Status::ok;
  std::string found;
  /// How to get what is lacking.
  std::string advice;
};

/// Tries each thing the way that a build would. With a `target`, also its compiler and its image.
std::vector<Diagnosis> diagnose(const Context& context, const env::Channels& channels,
                                const std::optional<variant::Target>& target);

}  // namespace pkgbuild::cli
