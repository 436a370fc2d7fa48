#include "pkgbuild/base/interrupt.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>
#include <thread>

namespace pkgbuild {
namespace {

std::atomic<int> received;
thread_local int ignoring = 0;

void on_signal(int number) {
  if (received.exchange(number) != number) return;
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup a hang-up stays ignored.
    if (std::signal(number, on_signal) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_IGN);
}

int interrupt_signal() {
  return received;
}

void check_interrupt() {
  if (received != 0 && ignoring == 0) throw Interrupted();
}

void pause_for(std::chrono::milliseconds time) {
  constexpr std::chrono::milliseconds step{50};
  for (; time.count() > 0; time -= step) {
    check_interrupt();
    std::this_thread::sleep_for(std::min(time, step));
  }
  check_interrupt();
}

IgnoreInterrupts::IgnoreInterrupts() {
  ++ignoring;
}

IgnoreInterrupts::~IgnoreInterrupts() {
  --ignoring;
}

}  // namespace pkgbuild
