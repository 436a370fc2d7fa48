#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// Values by lower-case key, by section.
using Ini = std::map<std::string, StringMap, std::less<>>;

/// Reads the dialect of Python's configparser, as in pip.conf, .pypirc and AWS's files. A missing file reads as empty.
/// An error gives the line's number but never its text, which may hold a secret.
Ini read_ini(const fs::path& file);

}  // namespace pkgbuild
