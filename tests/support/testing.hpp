#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <mutex>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/reporter.hpp"

namespace pkgbuild::testing {

using Catch::Matchers::ContainsSubstring;

/// Keeps what the user would be told.
class RecordingReporter : public Reporter {
 public:
  void info(std::string_view message) override {
    const std::scoped_lock lock(guard_);
    infos.emplace_back(message);
  }
  void warning(const Location& where, std::string_view message) override {
    const std::scoped_lock lock(guard_);
    warnings.push_back(describe(where, message));
  }

  Strings infos;
  Strings warnings;

 private:
  std::mutex guard_;
};

/// The whole message of the E that `action` throws. Fails the test if it throws none.
template <class E = InputError>
std::string message_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const E& error) {
    return describe(error);
  }
  FAIL("no error was thrown");
  return {};
}

/// Writes files, given by relative path, below `root`.
inline void write_files(const fs::path& root, const StringMap& files) {
  for (const auto& [path, contents] : files) write_file(root / path, contents);
}

}  // namespace pkgbuild::testing
