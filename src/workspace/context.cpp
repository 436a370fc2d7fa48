#include "context.hpp"

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cache/store.hpp"
#include "pkgbuild/cache/upkeep.hpp"
#include "pkgbuild/net/retry.hpp"
#include "pkgbuild/runner/kinds.hpp"

namespace pkgbuild::workspace {
namespace {

/// Made from docker/ by `pkgbuild image build`.
constexpr std::string_view base_image = "pkgbuild-base";

/// Empty if no container is called for.
std::string image_for(const Settings& settings, const std::optional<variant::Target>& target) {
  const bool from_image = target && target->toolchain.from_image;
  const runner::Kind* kind = runner::find_kind(settings.runner);
  if (kind != nullptr && !kind->takes_image) {
    if (!settings.image.empty())
      throw InputError(fmt::format("--image needs the docker runner, not {}", settings.runner));
    if (from_image && settings.runner != "host") {
      throw InputError(fmt::format("{} comes from an image, which the {} cannot run", variant::label(target->toolchain),
                                   settings.runner),
                       "use --runner docker, or --runner host if that toolkit is installed here");
    }
    return {};
  }
  if (!settings.image.empty()) return settings.image;
  if (target && !target->toolchain.image.empty()) return target->toolchain.image;
  return kind != nullptr ? std::string(base_image) : "";
}

std::string ways_without_image(const variant::Toolchain& toolchain) {
  return fmt::format(R"({0} needs no image if your configs/cuda/{1}.yaml has one of these lines:
    folder: /usr/local/cuda-{1}
    manifest: URL of redistrib_{1}.N.json, which lists NVIDIA's redistributable archives
    channel: a conda channel that has cuda-nvcc {1})",
                     label(toolchain), toolchain.version);
}

}  // namespace

bool uses_gpu(const std::optional<variant::Target>& target) {
  return target && target->toolchain.backend != variant::Backend::cpu;
}

runner::GpuVendor gpu_vendor(const std::optional<variant::Target>& target) {
  if (!target || target->toolchain.backend == variant::Backend::cpu) return runner::GpuVendor::any;
  return target->toolchain.backend == variant::Backend::cuda ? runner::GpuVendor::nvidia : runner::GpuVendor::amd;
}

struct Context::Shared {
  /// Outlives that of every context which shares this.
  Reporter& reporter;
  FileLock cache_in_use;
  FileLock shared_cache_in_use;
  std::map<env::Channels, env::Repository> repositories;
  std::map<std::string, std::unique_ptr<runner::Runner>> runners;
};

Context::Context(Settings settings, Reporter& reporter)
    : settings_(std::move(settings)),
      reporter_(&reporter),
      shared_(std::make_shared<Shared>(reporter, cache::mark_in_use(settings_.cache),
                                       cache::mark_in_use(settings_.shared_cache))) {}

Context::Context(const Context& other, Settings settings, Reporter& reporter)
    : settings_(std::move(settings)), reporter_(&reporter), shared_(other.shared_) {}

env::Repository& Context::repository(const Strings& recipe_channels, const std::string& platform) {
  env::Channels channels{.override_defaults = settings_.override_channels || !recipe_channels.empty(),
                         .platform = platform};
  for (const std::string& name : settings_.channels) {
    const fs::path folder = name.contains("://") ? fs::path() : real_path(name);
    // The output folder, which conda-build calls "local", is always searched.
    if (name == "local" || folder == settings_.output_folder) continue;
    channels.names.push_back(!folder.empty() && fs::exists(folder / "noarch") ? folder.string() : name);
  }
  if (!settings_.override_channels) append(channels.names, recipe_channels);
  return repository(channels);
}

env::Repository& Context::repository(const env::Channels& channels) {
  return shared_->repositories
      .try_emplace(channels, channels, settings_.cache, settings_.network_settings.ca_file, shared_->reporter)
      .first->second;
}

const runner::Runner& Context::runner(const std::optional<variant::Target>& target) {
  const std::string image = image_for(settings_, target);
  std::unique_ptr<runner::Runner>& known =
      shared_->runners[fmt::format("{} {} {}", settings_.runner, std::to_underlying(settings_.pull), image)];
  if (known) return *known;
  const runner::Request request{.environment = settings_.environment,
                                .scratch = cache::scratch_folder(settings_.cache),
                                .image = image,
                                .pull = settings_.pull,
                                .reporter = shared_->reporter};
  const runner::Kind* kind = runner::find_kind(settings_.runner);
  try {
    known = kind != nullptr ? kind->start(request) : runner::start_fitting_runner(request);
  } catch (const net::TransientError&) {
    throw;
  } catch (const Failure& error) {
    if (!target || !target->toolchain.from_image || target->toolchain.backend != variant::Backend::cuda) throw;
    throw Failure(error.what(), error.hint() + ". " + ways_without_image(target->toolchain));
  }
  return *known;
}

}  // namespace pkgbuild::workspace
