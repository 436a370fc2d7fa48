#include "pkgbuild/base/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <future>

#include "exec.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild {
namespace {

using Clock = std::chrono::steady_clock;

/// Long enough for a child of our own kind to remove its container.
constexpr std::chrono::seconds grace_period{10};

struct Pipe {
  File reading;
  File writing;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("create", "a pipe");
  return {.reading = File(ends[0], "a pipe"), .writing = File(ends[1], "a pipe")};
}

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Strings as_assignments(const Environment& variables) {
  Strings assignments;
  for (const auto& [name, value] : variables) assignments.push_back(name + "=" + value);
  return assignments;
}

struct Launch {
  const char* program;
  char* const* arguments;
  char* const* variables;
  const char* folder;
  /// Null to share ours, and our process group.
  const int* streams;
};

/// vfork, because posix_spawn cannot ask for a signal at our death, and fork is slow once repodata is loaded.
pid_t launch(const Launch& child) {
  // The child shares our memory. If it handled a signal to our group too, ours would count as the second, and end us.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  volatile int failure = 0;
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGPIPE, SIG_DFL);
    if (child.streams != nullptr) {
      setsid();
      for (int stream = 0; stream < 3; ++stream) dup2(child.streams[stream], stream);
    }
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
      if (signal(number, SIG_DFL) == SIG_IGN) signal(number, SIG_IGN);
    }
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (*child.folder == '\0' || chdir(child.folder) == 0) execve(child.program, child.arguments, child.variables);
    failure = errno;
    _exit(127);
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (pid > 0 && failure == 0) return pid;
  if (pid > 0) {
    wait_for_child(pid);
    errno = failure;
  }
  throw_errno("run", child.program);
}

pid_t start(const Command& command, const int* streams) {
  Environment variables = command.extra_environment;
  variables.merge(command.environment ? Environment(*command.environment) : own_environment());
  const std::string& name = command.arguments.at(0);
  const auto program = name.contains('/') ? fs::path(name) : find_program(name, value_or(variables, "PATH"));
  if (!program) throw Failure(fmt::format("cannot run {}: it is not installed, or not on PATH", name));
  const Strings assignments = as_assignments(variables);
  const auto arguments = c_strings(command.arguments);
  const auto entries = c_strings(assignments);
  return launch({program->c_str(), arguments.data(), entries.data(), command.folder.c_str(), streams});
}

int exit_status(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/// A running process group, which does not outlive this object unless its leader has exited.
class Child {
 public:
  explicit Child(pid_t pid) : pid_(pid), exit_notice_(static_cast<int>(syscall(pidfd_open, pid, 0)), "a process") {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (status_) return;
    kill(-pid_, SIGKILL);
    wait_for_child(pid_);
  }

  std::optional<int> status() {
    int raw = 0;
    if (!status_ && waitpid(pid_, &raw, WNOHANG) == pid_) {
      status_ = exit_status(raw);
      if (kill_at_) kill(-pid_, SIGKILL);
    }
    return status_;
  }

  /// SIGTERM at the first call, and SIGKILL at calls after the grace period.
  void stop() {
    if (!kill_at_) {
      kill(-pid_, SIGTERM);
      kill_at_ = Clock::now() + grace_period;
    } else if (Clock::now() > *kill_at_) {
      kill(-pid_, SIGKILL);
    }
  }

  /// Readable once the process has exited; -1 before Linux 5.3.
  [[nodiscard]] int exit_notice() const { return exit_notice_.descriptor(); }

 private:
  static constexpr long pidfd_open = 434;

  pid_t pid_;
  File exit_notice_;
  std::optional<int> status_;
  std::optional<Clock::time_point> kill_at_;
};

struct Stream {
  File pipe;
  Sink sink;
};

/// Waits a little for output or the exit, and hands on what came. Returns whether anything did.
bool pump(std::array<Stream, 2>& streams, int exit_notice, int milliseconds) {
  std::array<pollfd, 3> watched{
      {{streams[0].pipe.descriptor(), POLLIN, 0}, {streams[1].pipe.descriptor(), POLLIN, 0}, {exit_notice, POLLIN, 0}}};
  if (poll(watched.data(), watched.size(), milliseconds) < 0) return true;
  bool any = false;
  for (std::size_t index = 0; index < streams.size(); ++index) {
    if (watched.at(index).revents == 0) continue;
    std::array<char, 65536> buffer;
    Stream& stream = streams.at(index);
    if (const std::size_t count = stream.pipe.read(buffer.data(), buffer.size())) {
      stream.sink({buffer.data(), count});
      any = true;
    } else {
      stream.pipe.close();
    }
  }
  return any;
}

/// A child that stops reading has its own reasons, which its exit status tells.
void feed(const Command& command, File pipe) {
  struct Closed : std::exception {};
  sigset_t blocked;
  sigemptyset(&blocked);
  sigaddset(&blocked, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);
  const File owned = std::move(pipe);
  try {
    command.input([&](std::string_view bytes) {
      try {
        owned.write(bytes);
      } catch (const Failure&) {
        throw Closed();
      }
    });
  } catch (const Closed&) {
    return;
  }
}

bool interrupted() {
  try {
    check_interrupt();
    return false;
  } catch (const Interrupted&) {
    return true;
  }
}

}  // namespace

Environment own_environment() {
  Environment variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const auto at = text.find('='); at != std::string_view::npos) {
      variables.emplace(text.substr(0, at), text.substr(at + 1));
    }
  }
  return variables;
}

ProcessResult run(const Command& command) {
  check_interrupt();
  if (command.interactive) return {.status = wait_for_child(start(command, nullptr))};

  Pipe input = command.input ? make_pipe() : Pipe{.reading = File::open_to_read("/dev/null")};
  Pipe output = make_pipe();
  Pipe error = make_pipe();
  const std::array ends{input.reading.descriptor(), output.writing.descriptor(),
                        (command.merge_output ? output : error).writing.descriptor()};
  // Declared before the child, so that the child's end frees a feeder that waits to write.
  std::future<void> feeder;
  Child child(start(command, ends.data()));
  for (File* theirs : {&input.reading, &output.writing, &error.writing}) theirs->close();
  if (command.input) feeder = std::async(std::launch::async, feed, std::cref(command), std::move(input.writing));

  ProcessResult result;
  const auto sink_or = [](const Sink& sink, std::string& kept) {
    return sink ? Sink(std::cref(sink)) : Sink([&kept](std::string_view bytes) { kept += bytes; });
  };
  std::array<Stream, 2> streams{{{std::move(output.reading), sink_or(command.on_output, result.output)},
                                 {std::move(error.reading), sink_or(command.on_error, result.error)}}};
  const auto started = Clock::now();
  while (!child.status()) {
    if (command.time_limit && Clock::now() - started > *command.time_limit) result.timed_out = true;
    if (result.timed_out || interrupted()) child.stop();
    pump(streams, child.exit_notice(), child.exit_notice() < 0 ? 5 : 50);
  }
  // Takes what is left without waiting for the end of the pipes, which a daemon that the child started may hold.
  constexpr int most_reads = 64;
  for (int reads = 0; reads < most_reads && pump(streams, -1, 0);) ++reads;
  if (feeder.valid()) feeder.get();
  check_interrupt();
  result.status = *child.status();
  return result;
}

void replace_process(const Strings& arguments, const Environment& environment) {
  execve(arguments.front().c_str(), c_strings(arguments).data(), c_strings(as_assignments(environment)).data());
  throw_errno("run", arguments.front());
}

int wait_for_child(int pid) {
  int raw = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &raw, 0));
  return exit_status(raw);
}

std::string output_of(const Command& command, std::string_view action) {
  ProcessResult result = run(command);
  if (result.ok()) return std::move(result.output);
  std::string cause(trim(result.error.empty() ? result.output : result.error));
  if (result.timed_out) cause = "it ran out of time";
  if (cause.empty()) cause = fmt::format("{} ended with status {}", command.arguments.front(), result.status);
  throw Failure(fmt::format("cannot {}: {}", action, cause));
}

}  // namespace pkgbuild
