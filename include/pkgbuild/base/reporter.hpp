#pragma once

#include <cstdint>
#include <string_view>

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {

/// How modules tell the user things without printing. This base class is silent. Safe to call from any thread.
class Reporter {
 public:
  virtual ~Reporter() = default;

  /// A line that stays on the screen. Use few.
  virtual void info(std::string_view /*message*/) {}
  /// A line for the log file and `--verbose`.
  virtual void detail(std::string_view /*message*/) {}
  virtual void warning(const Location& /*where*/, std::string_view /*message*/) {}
  /// A failure that the work goes on after, as `describe` words it.
  virtual void error(std::string_view /*message*/) {}
  /// What is going on now; shown on a terminal until the next message. `total` is in bytes, or 0 for no bar.
  virtual void progress(std::string_view /*activity*/, std::uint64_t /*done*/, std::uint64_t /*total*/) {}
};

}  // namespace pkgbuild
