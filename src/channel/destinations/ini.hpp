#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::channel {

/// Values by lower-case key, by section.
using Ini = std::map<std::string, StringMap, std::less<>>;

/// Reads .pypirc and AWS's files, which are in the dialect of Python's configparser. A missing file reads as empty.
/// An error gives the line's number but never its text, which may hold a secret.
Ini read_ini(const fs::path& file);

}  // namespace pkgbuild::channel
