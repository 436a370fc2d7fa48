#pragma once

#include "pkgbuild/source/source.hpp"

namespace pkgbuild::source {

/// git on the git folder `repository`. It asks no questions, runs no hooks and converts no line ends, whatever the
/// user's configuration says, and ignores the repository of a git hook that started us.
Command git_command(const fs::path& repository, const Strings& arguments);

/// Adds the TLS and proxy settings.
Command with_network(Command command, const net::Settings& settings);

/// The trimmed output, or nothing if git fails.
std::optional<std::string> ask_git(const fs::path& repository, const Strings& arguments);

/// The path that a `file:` URL or an absolute path names.
std::optional<fs::path> local_path(std::string_view url);

}  // namespace pkgbuild::source
