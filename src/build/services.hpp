#pragma once

#include "pkgbuild/build/build.hpp"
#include "pkgbuild/cache/upkeep.hpp"
#include "pkgbuild/env/repository.hpp"
#include "pkgbuild/runner/runner.hpp"

namespace pkgbuild::build {

/// What the jobs of one run share, made when it is first needed: loaded repodata and started runners.
class Services {
 public:
  Services(Options options, Reporter& reporter);

  /// With absolute paths.
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Reporter& reporter() const { return reporter_; }

  /// `recipe_channels` take the place of .condarc's.
  env::Repository& repository(const Strings& recipe_channels);
  /// The runner that the options and the toolchain call for.
  const runner::Runner& runner(const std::optional<variant::Target>& target);

 private:
  std::unique_ptr<runner::Runner> start_runner(const std::string& image);

  Options options_;
  Reporter& reporter_;
  FileLock cache_in_use_ = cache::mark_in_use(options_.cache);
  std::map<env::Channels, env::Repository> repositories_;
  /// By image, which is empty for the sandbox and the host.
  std::map<std::string, std::unique_ptr<runner::Runner>> runners_;
};

source::FetchOptions fetch_options(const Options& options);

}  // namespace pkgbuild::build
