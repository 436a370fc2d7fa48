#pragma once

#include "pkgbuild/build/build.hpp"
#include "pkgbuild/recipe/finalize.hpp"

/// Parts of a build, on their own.
namespace pkgbuild::build {

struct SolvedOutput {
  recipe::Metadata metadata;
  recipe::Solution solution;
};
/// What the plan would publish, one for each output that is not repeated. Nothing is built.
std::vector<SolvedOutput> solve(const plan::Plan& plan, const Options& options, Reporter& reporter);

/// Opens a shell where the job's first script would run. Returns its exit status.
int open_shell(const recipe::Job& job, const Options& options, Reporter& reporter);

struct TestReport {
  std::size_t run = 0;
  /// A line for each test that did not run.
  Strings skipped;
};
/// Runs the tests that a conda package carries, whichever tool built it. Throws Failure if one fails.
TestReport test_package(const fs::path& file, const Options& options, const std::vector<fs::path>& config_folders,
                        Reporter& reporter);

}  // namespace pkgbuild::build
