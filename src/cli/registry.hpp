#pragma once

#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {

struct Registration {
  CommandInfo info;
  std::function<std::unique_ptr<Command>()> create;
};

/// By name.
const std::map<std::string, Registration>& registered_commands();

}  // namespace pkgbuild::cli
