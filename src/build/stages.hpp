#pragma once

#include "key.hpp"

/// The two things that are done to a job. They may be done in different processes, and on different machines.
namespace pkgbuild::build {

/// What passes from the build of a job to its tests.
struct StagedJob {
  BuildSpec spec;
  /// Holds the packages and what their tests need.
  fs::path folder;
  Result result;
  /// The digest of its result's key.
  std::string key;
};
Json to_json(const std::vector<StagedJob>& jobs);
std::vector<StagedJob> staged_from_json(const Json& json);

/// Builds the packages into the job's folder, or restores them from the cache. `earlier` are the jobs that its spec
/// was resolved after.
void build_stage(Services& services, StagedJob& job, Log& log, std::span<const StagedJob> earlier = {});

/// Runs the tests and checks, and adds what passed to the output folder.
void test_stage(Services& services, StagedJob& job, Log& log);

Gpu gpu_for_tests(const Options& options, const std::optional<variant::Target>& target);

}  // namespace pkgbuild::build
