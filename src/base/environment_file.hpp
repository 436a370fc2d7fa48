#pragma once

#include "pkgbuild/base/process.hpp"
#include "pkgbuild/base/reporter.hpp"

/// A scheduled run reads its env file itself, because a shell and systemd each read such a file in their own way.
namespace pkgbuild {

/// The hidden command that does it: `pkgbuild with-env-file FILE -- ARGUMENTS`.
inline constexpr std::string_view environment_file_command = "with-env-file";

/// `environment` with the variables that `text` sets. Warns of each line that a shell would read otherwise, and throws
/// InputError for one that sets nothing. No message holds a value.
Environment with_environment_file(Environment environment, std::string_view text, const std::string& origin,
                                  Reporter& reporter);

}  // namespace pkgbuild
