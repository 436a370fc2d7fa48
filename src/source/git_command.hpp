#pragma once

#include "pkgbuild/source/source.hpp"

namespace pkgbuild::source {

/// git on the git folder `repository`. It asks no questions and runs no hooks, whatever the user's
/// configuration says, and ignores the repository of a git hook that started us.
Command git_command(const fs::path& repository, const Strings& arguments);

/// git in the user's work tree `top`, which sees files as the user's own git does.
Command work_tree_command(const fs::path& top, const Strings& arguments);

/// git in a work tree of ours, without any of this machine's configuration.
Command isolated_command(const fs::path& top, const Strings& arguments);

/// The NUL-terminated records that a command prints. Throws as `output_of` does.
Strings git_records(const Command& command, std::string_view action);

/// Adds the TLS and proxy settings for a command that fetches from `url`.
Command with_network(Command command, const std::string& url, const net::Settings& settings);

/// The trimmed output, or nothing if git fails.
std::optional<std::string> ask_git(const fs::path& repository, const Strings& arguments);

/// The path that a `file:` URL or an absolute path names.
std::optional<fs::path> local_path(std::string_view url);

}  // namespace pkgbuild::source
