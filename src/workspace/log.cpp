#include "log.hpp"

#include <fcntl.h>

#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::workspace {
namespace {

/// Output without line ends is cut into lines of about this size.
constexpr std::size_t longest_line = std::size_t{1} << 20U;

}  // namespace

std::string Log::record(std::string_view label, std::string_view message) {
  const std::scoped_lock lock(guard_);
  std::string text(message);
  for (const std::string& secret : secrets_) text = replace_all(text, secret, "********");
  text = redact(text);
  const std::string line = fmt::format("{}{}\n", label, text);
  if (path_.empty()) {
    before_file_ += line;
  } else {
    file_.write(line);
  }
  return text;
}

void Log::keep_in(fs::path file, Mode mode) {
  const std::scoped_lock lock(guard_);
  fs::create_directories(file.parent_path());
  file_ = File::open(file, O_WRONLY | O_CREAT | O_APPEND | (mode == Mode::append ? 0 : O_TRUNC));
  path_ = std::move(file);
  file_.write(std::exchange(before_file_, {}));
}

void Log::info(std::string_view message) {
  const std::string text = record("", message);
  diagnostic_writer_.info(text);
  user_.info(text);
}

Json Log::take_diagnostics() {
  const std::scoped_lock lock(guard_);
  return std::exchange(diagnostics_, {});
}

void Log::detail(std::string_view message) {
  user_.detail(record("", message));
}

void Log::warning(const Location& where, std::string_view message) {
  const std::string text = record(where.file.empty() ? "warning: " : "warning: " + to_string(where) + ": ", message);
  diagnostic_writer_.warning(where, text);
  user_.warning(where, text);
}

void Log::error(std::string_view message) {
  // A full disk must not hide the message.
  try {
    user_.error(record("error: ", message));
  } catch (const Failure&) {
    user_.error(message);
  }
}

void Log::progress(std::string_view activity, std::uint64_t done, std::uint64_t total) {
  user_.progress(activity, done, total);
}

void Log::hide(const std::string& secret) {
  append(secrets_, words(secret, "\r\n"));
}

void Log::begin_script(std::string_view title) {
  detail(fmt::format("== {}", title));
  progress(title, 0, 0);
  excerpt_ = {};
}

void Log::script_output(std::string_view bytes) {
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
    script_line(std::exchange(unfinished_, {}).append(bytes.substr(0, end)));
  }
  unfinished_ += bytes;
  if (unfinished_.size() > longest_line) end_script();
}

void Log::end_script() {
  if (!unfinished_.empty()) script_line(std::exchange(unfinished_, {}));
}

void Log::script_line(std::string_view line) {
  const std::string text = record("", line);
  user_.detail(text);
  if (text == activated) {
    excerpt_ = {};
  } else if (!trim(text).empty()) {
    user_.progress(trim(text), 0, 0);
    excerpt_.add(text);
  }
}

}  // namespace pkgbuild::workspace
