#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pkgbuild {

namespace fs = std::filesystem;

/// A place in a user's file. Lines and columns count from 1; 0 means unknown.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  bool operator==(const Location&) const = default;
};

/// "file:line:column", without the parts that are unknown.
std::string to_string(const Location& where);

/// The one error mechanism. `what()` says what is wrong, `hint()` what to do; both start in lower case.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, std::string hint = {});
  Error(Location where, const std::string& message, std::string hint = {});

  [[nodiscard]] const Location& where() const { return where_; }
  [[nodiscard]] const std::string& hint() const { return hint_; }

 private:
  Location where_;
  std::string hint_;
};

/// Bad usage or input: exit status 2.
class InputError : public Error {
 public:
  using Error::Error;
};

/// The work itself failed: exit status 1.
class Failure : public Error {
 public:
  using Error::Error;
};

/// Throws a Failure such as "cannot open /x: No such file or directory" from `errno`.
[[noreturn]] void throw_errno(std::string_view action, const fs::path& path);

/// Location, message, the source line with a caret, and the hint, with credentials removed.
std::string describe(const std::exception& error);
std::string describe(const Location& where, std::string_view message, std::string_view hint = {});

}  // namespace pkgbuild
