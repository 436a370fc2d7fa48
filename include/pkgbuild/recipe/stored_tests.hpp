#pragma once

#include "pkgbuild/recipe/output.hpp"

/// Tests as a package carries them: info/test for conda-build's dialect, info/tests for rattler-build's.
/// Neither can say that a test needs a GPU, so info/pkgbuild/tests.json holds them all again, and is read first.
namespace pkgbuild::recipe {

/// Writes the tests of `package`, with the files they name, below `info`. rattler-build's dialect keeps those files in
/// the payload instead; the result lists them by their path in the package.
Strings store_tests(const Job& job, std::string_view package, const std::vector<Test>& tests, const fs::path& work,
                    const fs::path& info);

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
