#pragma once

#include "pkgbuild/base/process.hpp"

namespace pkgbuild {

/// Becomes the program whose path is the first argument. Throws Failure if it cannot start.
[[noreturn]] void replace_process(const Strings& arguments, const Environment& environment);

}  // namespace pkgbuild
