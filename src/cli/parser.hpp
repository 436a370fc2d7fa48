#pragma once

#include "pkgbuild/cli/command.hpp"

namespace pkgbuild::cli {

/// Fills the variables that `declare` names. False if all that was asked for is the help, which has then been printed.
/// Throws InputError for bad usage.
bool parse_arguments(const CommandInfo& info, const std::function<void(Arguments&)>& declare, Strings arguments);

}  // namespace pkgbuild::cli
