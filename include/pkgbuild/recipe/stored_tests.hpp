#pragma once

#include "pkgbuild/recipe/output.hpp"

/// Tests as a package carries them: info/test for conda-build's dialect, info/tests for rattler-build's.
namespace pkgbuild::recipe {

/// Writes the tests, with the files they name, below `info`.
void store_tests(const Job& job, const std::vector<Test>& tests, const fs::path& work, const fs::path& info);

struct StoredTest {
  Test test;
  /// Holds the test's files. It may not exist.
  fs::path folder;
};
/// The tests of an unpacked package, whichever tool built it.
std::vector<StoredTest> load_tests(const fs::path& info);

/// What is wrong with a package that holds `paths`; empty if the test passes.
Strings check_contents(const ContentsTest& test, const Strings& paths);

}  // namespace pkgbuild::recipe
