#pragma once

#include "pkgbuild/runner/image.hpp"

namespace pkgbuild::runner {

/// Runs the engine's program. The time limit is for a daemon that accepts a connection and never answers.
ProcessResult ask(const Engine& engine, const Strings& arguments,
                  std::optional<std::chrono::minutes> time_limit = std::chrono::minutes(2));

/// The line in which an engine says why it failed.
std::string reason(const ProcessResult& result);

}  // namespace pkgbuild::runner
