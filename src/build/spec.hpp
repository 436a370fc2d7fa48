#pragma once

#include "pkgbuild/recipe/finalize.hpp"
#include "services.hpp"
#include "workspace/pip.hpp"

namespace pkgbuild::build {

using workspace::PipPackage;

struct ResolvedOutput {
  recipe::Solution solution;
  recipe::Metadata metadata;
};

struct Packing {
  std::vector<archive::Format> formats;
  std::optional<int> compression_level;
  Strings waivers;
  /// Without pip's indexes: what pip took from them is in the spec.
  WheelOptions wheel;
  bool auto_select = false;
  bool slice = false;
};

/// All that can change a job's packages, as plain data. A build reads nothing else, and every member is in its key
/// without being listed there. Only paths are not, so what lies at a path needs a digest beside it.
struct BuildSpec {
  /// A digest of this program and of the scripts and tables that come with it.
  std::string pkgbuild;
  spec::Platforms platforms;
  std::string runner;
  std::string glibc;
  /// Empty unless the runner uses an image.
  std::string image;
  std::string image_digest;
  /// The parts of a toolkit from a folder, archives, packages or wheels.
  StringMap toolkit;
  /// A digest of the user's own MSVC, if that compiles.
  std::string msvc;
  bool network = false;
  /// Digests of the values that scripts get from the caller. The values may be credentials.
  StringMap variables;

  /// The rendered recipe with its toolchain, version and build number. Its sources are pinned to snapshots.
  recipe::Job job;
  /// What those snapshots hold, as `source::Fetched::parts`.
  StringMap sources;
  recipe::Snapshot recipe_files;

  Strings channels;
  /// One for each such step of the job.
  std::vector<recipe::Solution> before_shared;
  /// Empty without a shared step.
  recipe::Solution shared;
  /// One for each of the job's outputs.
  std::vector<ResolvedOutput> outputs;
  /// The keys of the jobs whose packages are in these environments, but were not built when they were solved.
  Strings earlier_jobs;
  /// What a Python project's back end asked for while it ran, and what pip chose for that and the declared
  /// requirements.
  Strings backend_requirements;
  std::vector<PipPackage> pip_packages;
  /// The conda packages that such a project failed without. They have joined its requirements.
  Strings late_packages;

  Packing packing;
  UnixTime timestamp = 0;
  /// A `published::Note`, if a plan is to publish the packages.
  Json plan_note;

  [[nodiscard]] bool is_project() const { return job.format == recipe::Format::python_project; }
  [[nodiscard]] bool makes(archive::Format format) const { return std::ranges::contains(packing.formats, format); }
  [[nodiscard]] bool makes_only_wheels() const { return packing.formats == std::vector{archive::Format::wheel}; }
  /// False for a project of which only a wheel is wanted: its script installs nothing.
  [[nodiscard]] bool fills_prefix() const { return !is_project() || !makes_only_wheels(); }
};

}  // namespace pkgbuild::build
