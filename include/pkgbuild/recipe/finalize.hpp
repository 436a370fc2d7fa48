#pragma once

#include <span>

#include "pkgbuild/recipe/output.hpp"
#include "pkgbuild/spec/record.hpp"

/// The part of a recipe's meaning that depends on solved environments: run exports, pins and the final hash.
namespace pkgbuild::recipe {

struct SolvedPackage {
  spec::Record record;
  spec::RunExports run_exports;
};

/// "name version build" of each, sorted.
Strings exact_specs(std::span<const SolvedPackage> environment);

/// A step's two environments. With `merge_build_host`, everything is in `host`.
struct Solution {
  std::vector<SolvedPackage> build;
  std::vector<SolvedPackage> host;
  /// For `pin_depends` only: the solved dependencies that `finalize` gives without this.
  std::vector<SolvedPackage> run;
};

/// All that is known of a package before its script runs.
struct Metadata {
  /// With the published build string and dependencies, and without a file or timestamp.
  spec::Record record;
  spec::RunExports run_exports;
  /// The output's. It tells apart siblings of one name.
  variant::Variant variant;
  /// info/index.json, without the timestamp.
  Json index;
  /// The exact text of info/hash_input.json, and PKG_HASH.
  std::string hash_input;
  std::string hash;
  /// Files to write below info/recipe, such as the rendered recipe and the variant, by name.
  StringMap recipe_files;
  /// The output's tests, with pins resolved.
  std::vector<Test> tests;
  /// For `pin_depends` only: the lines of info/requires.
  Strings run_environment;
};

/// `siblings` are the job's outputs that were finalized before. Empty with `merge_build_host`.
Strings build_specs(const Job& job, const Step& step, std::span<const Metadata> siblings);
/// Includes the strong run exports of the solved build environment, or with `merge_build_host` the build requirements.
Strings host_specs(const Job& job, const Step& step, std::span<const SolvedPackage> build,
                   std::span<const Metadata> siblings);

/// `shared` is empty if the job has no shared step. `before_shared` has one solution for each such step of the job.
Metadata finalize(const Job& job, const Output& output, const Solution& shared, const Solution& own,
                  std::span<const Metadata> siblings, std::span<const Solution> before_shared = {});

}  // namespace pkgbuild::recipe
