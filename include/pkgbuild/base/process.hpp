#pragma once

#include <chrono>

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {

using Environment = StringMap;

/// For the command line, which hands it to the other modules as a value.
Environment own_environment();

struct Command {
  /// The program, as a path or a name on PATH, and its arguments. No shell reads them.
  Strings arguments;
  fs::path folder;
  /// The child's whole environment. Without one it inherits ours.
  std::optional<Environment> environment;
  /// Set on top of that.
  Environment extra_environment;
  /// Writes the child's standard input, on a thread of its own. Without it the input is empty.
  std::function<void(const Sink&)> input;
  /// Receive output as it comes. A stream without a sink is kept in the result.
  Sink on_output;
  Sink on_error;
  /// Sends standard error where standard output goes.
  bool merge_output = false;
  /// Hands our terminal to the child; the five fields above then do not apply.
  bool interactive = false;
  std::optional<std::chrono::milliseconds> time_limit;
};

struct ProcessResult {
  /// The exit status, or 128 plus the signal.
  int status = 0;
  bool timed_out = false;
  std::string output;
  std::string error;

  [[nodiscard]] bool ok() const { return status == 0 && !timed_out; }
};

/// Runs to the end, in a process group of its own. At the time limit or an interrupt the group gets SIGTERM, then
/// SIGKILL; if we die, the child gets SIGTERM. Throws Failure if the program cannot start.
ProcessResult run(const Command& command);

/// Waits for a child of this process to end. Returns its exit status, or 128 plus the signal.
int wait_for_child(int pid);

/// Standard output of a command that must succeed. Otherwise throws Failure("cannot `action`: its error output").
std::string output_of(const Command& command, std::string_view action);

}  // namespace pkgbuild
