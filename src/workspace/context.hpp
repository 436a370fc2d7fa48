#pragma once

#include "pkgbuild/env/repository.hpp"
#include "pkgbuild/runner/runner.hpp"
#include "pkgbuild/variant/toolchain.hpp"
#include "settings.hpp"

namespace pkgbuild::workspace {

bool uses_gpu(const std::optional<variant::Target>& target);
/// Whose GPUs the tests of a target need: any vendor's for the CPU, or where the target is unknown.
runner::GpuVendor gpu_vendor(const std::optional<variant::Target>& target);

/// Settings, and what all workspaces of a process share: loaded repodata and started runners. Each is made when it is
/// first needed.
class Context {
 public:
  Context(Settings settings, Reporter& reporter);
  /// Shares with `other`, whose caches it must have.
  Context(const Context& other, Settings settings, Reporter& reporter);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  [[nodiscard]] Reporter& reporter() const { return *reporter_; }

  /// `recipe_channels` take the place of .condarc's.
  env::Repository& repository(const Strings& recipe_channels, const std::string& platform);
  /// These channels alone.
  env::Repository& repository(const env::Channels& channels);
  /// The runner that the settings and the toolchain call for.
  const runner::Runner& runner(const std::optional<variant::Target>& target);

 private:
  struct Shared;

  Settings settings_;
  Reporter* reporter_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace pkgbuild::workspace
