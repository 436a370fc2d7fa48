#pragma once

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/build/build.hpp"
#include "pkgbuild/cache/upkeep.hpp"
#include "pkgbuild/env/repository.hpp"
#include "pkgbuild/runner/runner.hpp"

namespace pkgbuild::build {

/// Where finished packages are kept: PKGBUILD_SHARED_CACHE_DIR, or else the cache.
fs::path shared_cache(const Options& options);
bool uses_gpu(const std::optional<variant::Target>& target);

/// Lock files that processes of one run share, so that only so many build scripts compile at once.
struct ScriptSlots {
  fs::path folder;
  /// 0 for no limit.
  unsigned count = 0;
};

/// What the jobs of one run share, made when it is first needed: loaded repodata and started runners.
class Services {
 public:
  Services(Options options, Reporter& reporter, ScriptSlots slots = {});

  /// With absolute paths.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }

  /// `recipe_channels` take the place of .condarc's.
  env::Repository& repository(const Strings& recipe_channels);
  /// The runner that the options and the toolchain call for.
  const runner::Runner& runner(const std::optional<variant::Target>& target);
  /// Waits until there is memory for one more build script.
  [[nodiscard]] std::optional<FileLock> take_script_slot() const;

 private:
  std::unique_ptr<runner::Runner> start_runner(const std::string& image);

  Options options_;
  Reporter& reporter_;
  ScriptSlots slots_;
  FileLock cache_in_use_ = cache::mark_in_use(options_.cache);
  FileLock shared_cache_in_use_ = cache::mark_in_use(shared_cache(options_));
  std::map<env::Channels, env::Repository> repositories_;
  /// By image, which is empty for the sandbox and the host.
  std::map<std::string, std::unique_ptr<runner::Runner>> runners_;
};

/// Makes the channel that a package lies in, if any, the output folder: its siblings and dependencies are likely there.
Options with_channel_of(const fs::path& package, Options options);

source::FetchOptions fetch_options(const Options& options);

}  // namespace pkgbuild::build
