#pragma once

#include "pkgbuild/recipe/stored_tests.hpp"

namespace pkgbuild::recipe {

/// Copies the files that the tests name, and writes conda-build's run_test.* for the tests that need no GPU.
void write_conda_build_tests(const std::vector<Test>& tests, const fs::path& recipe, const fs::path& work,
                             const fs::path& folder);
std::vector<Test> read_conda_build_tests(const fs::path& folder);

/// Our own form, which loses nothing.
void write_exact_tests(const std::vector<Test>& tests, const fs::path& file);
std::vector<Test> read_exact_tests(const fs::path& file);

}  // namespace pkgbuild::recipe
