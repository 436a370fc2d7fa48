#pragma once

#include <mutex>

#include "pkgbuild/base/files.hpp"
#include "runner/excerpt.hpp"
#include "tasks/events.hpp"

namespace pkgbuild::workspace {

/// Writes everything about one job to its log file as it happens, and passes it on to the user's reporter.
class Log final : public Reporter {
 public:
  enum class Mode { replace, append };

  explicit Log(Reporter& user) : user_(user) {}

  /// Starts the file, or adds to it, with all that was said so far. The file's name is known only after the solve.
  void keep_in(fs::path file, Mode mode);

  void info(std::string_view message) override;
  void detail(std::string_view message) override;
  void warning(const Location& where, std::string_view message) override;
  void error(std::string_view message) override;
  void progress(std::string_view activity, std::uint64_t done, std::uint64_t total) override;

  /// What the user was told and warned of since the last call, as events.
  Json take_diagnostics();

  /// From now on the text is replaced with stars.
  void hide(const std::string& secret);

  /// A script prints this line once its environments are activated. What came before matters only if it never does.
  static constexpr std::string_view activated = "== activated";

  /// Starts the output of a script, which then comes in pieces of any size.
  void begin_script(std::string_view title);
  void script_output(std::string_view bytes);
  void end_script();
  /// The last script's first errors and last lines, indented.
  [[nodiscard]] std::string lines_that_matter() const { return excerpt_.text(); }

  /// Empty until `keep_in`.
  [[nodiscard]] const fs::path& file() const { return path_; }

 private:
  /// Returns the message as it may be shown.
  std::string record(std::string_view label, std::string_view message);
  void script_line(std::string_view line);

  Reporter& user_;
  fs::path path_;
  File file_;
  std::string before_file_;
  std::mutex guard_;
  Json diagnostics_;
  tasks::EventWriter diagnostic_writer_{[this](const Json& event) {
    const std::scoped_lock lock(guard_);
    diagnostics_.push_back(event);
  }};
  Strings secrets_;
  std::string unfinished_;
  runner::Excerpt excerpt_;
};

}  // namespace pkgbuild::workspace
