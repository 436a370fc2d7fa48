#pragma once

#include <mutex>
#include <set>

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/process.hpp"
#include "pkgbuild/base/reporter.hpp"

namespace pkgbuild::cli {

/// Writes to standard error, with colour and a line of live progress if that is a terminal.
class Terminal final : public Reporter {
 public:
  enum class Verbosity { quiet, normal, verbose };

  Terminal(const Environment& environment, Verbosity verbosity);
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal() override;

  void info(std::string_view message) override;
  void detail(std::string_view message) override;
  /// Each warning once, however many variants raise it.
  void warning(const Location& where, std::string_view message) override;
  void error(std::string_view message) override;
  void progress(std::string_view activity, std::uint64_t done, std::uint64_t total) override;

 private:
  void write_line(std::string_view label, int colour, std::string_view message);
  void clear_progress();

  Verbosity verbosity_;
  bool live_;
  bool coloured_;
  std::mutex guard_;
  std::set<std::string> warned_;
  /// What the progress line shows; empty if there is none.
  std::string activity_;
  Stopwatch since_drawn_;
};

}  // namespace pkgbuild::cli
