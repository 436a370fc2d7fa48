#include "terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::cli {
namespace {

constexpr int red = 31;
constexpr int yellow = 33;

void emit(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
}

std::size_t columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 1 ? size.ws_col : 80;
}

std::string bar(std::uint64_t done, std::uint64_t total) {
  constexpr std::uint64_t width = 20;
  const std::string filled(std::min(done, total) * width / total, '=');
  return fmt::format(" [{:<{}}] {} of {}", filled, width, human_size(done), human_size(total));
}

}  // namespace

Terminal::Terminal(const Environment& environment, Verbosity verbosity)
    : verbosity_(verbosity),
      live_(isatty(STDERR_FILENO) != 0 && value_or(environment, "TERM") != "dumb"),
      coloured_(live_ && value_or(environment, "NO_COLOR").empty()) {}

Terminal::~Terminal() {
  clear_progress();
}

void Terminal::info(std::string_view message) {
  if (verbosity_ != Verbosity::quiet) write_line("", 0, message);
}

void Terminal::detail(std::string_view message) {
  if (verbosity_ == Verbosity::verbose) write_line("", 0, message);
}

void Terminal::warning(const Location& where, std::string_view message) {
  const std::string text = describe(where, message);
  {
    const std::scoped_lock lock(guard_);
    if (!warned_.insert(text).second) return;
  }
  write_line("warning: ", yellow, text);
}

void Terminal::error(std::string_view message) {
  write_line("error: ", red, message);
}

void Terminal::progress(std::string_view activity, std::uint64_t done, std::uint64_t total) {
  if (!live_ || verbosity_ == Verbosity::quiet) return;
  const std::scoped_lock lock(guard_);
  if (activity == activity_ && since_drawn_.seconds() < 0.1) return;
  clear_progress();
  activity_ = activity;
  since_drawn_ = {};
  if (activity.empty()) return;
  std::string line = "  " + redact(activity) + (total == 0 ? "" : bar(done, total));
  // A control character or a wrapped line would leave remains on the screen.
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, ' ');
  emit(line.substr(0, columns() - 1));
}

void Terminal::write_line(std::string_view label, int colour, std::string_view message) {
  const std::scoped_lock lock(guard_);
  clear_progress();
  const bool painted = coloured_ && !label.empty();
  emit((painted ? fmt::format("\x1b[1;{}m{}\x1b[0m", colour, label) : std::string(label)) + redact(message) + "\n");
}

void Terminal::clear_progress() {
  if (!activity_.empty()) emit("\r\x1b[K");
  activity_.clear();
}

}  // namespace pkgbuild::cli
