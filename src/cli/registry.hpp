#pragma once

#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {

struct Registration {
  CommandInfo info;
  std::function<std::unique_ptr<Command>()> create;
};

/// By name.
const std::map<std::string, Registration>& registered_commands();
/// What runs if the arguments name no command.
const Registration& default_command();
/// Takes a command's name off the front of `arguments`. Null if they start with none.
const Registration* take_command_name(Strings& arguments);

/// The flags that every command has.
struct CommonFlags {
  void declare(Arguments& arguments);

  bool json = false;
  bool verbose = false;
  bool quiet = false;
};

}  // namespace pkgbuild::cli
