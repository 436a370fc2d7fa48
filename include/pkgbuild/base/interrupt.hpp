#pragma once

#include <chrono>
#include <exception>

namespace pkgbuild {

/// Unwinds the stack after SIGINT, SIGTERM or SIGHUP. It is no Error, so that code which carries on past a failure
/// does not carry on past this.
class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// From now on the first such signal only sets a flag; the same signal again ends the process.
void catch_interrupts();
/// The signal that came, or 0.
int interrupt_signal();
/// Throws Interrupted once a signal has come. Long loops call it.
void check_interrupt();
/// Sleeps, but not past an interrupt.
void pause_for(std::chrono::milliseconds time);

/// Lets this thread clean up: while one exists, `check_interrupt` does not throw.
class IgnoreInterrupts {
 public:
  IgnoreInterrupts();
  IgnoreInterrupts(const IgnoreInterrupts&) = delete;
  IgnoreInterrupts& operator=(const IgnoreInterrupts&) = delete;
  ~IgnoreInterrupts();
};

}  // namespace pkgbuild
