#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::cli {

/// Parses the arguments, runs the command that they name, and returns the exit status.
int run_program(Strings arguments);

}  // namespace pkgbuild::cli
