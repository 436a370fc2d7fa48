#include "services.hpp"

#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/cache/store.hpp"
#include "pkgbuild/runner/kinds.hpp"

namespace pkgbuild::build {
namespace {

/// Made from docker/ by `pkgbuild image build`.
constexpr std::string_view base_image = "pkgbuild-base";

/// Empty if no container is called for.
std::string image_for(const Options& options, const std::optional<variant::Target>& target) {
  const bool from_image = target && target->toolchain.from_image;
  const runner::Kind* kind = runner::find_kind(options.runner);
  if (kind != nullptr && !kind->takes_image) {
    if (!options.image.empty())
      throw InputError(fmt::format("--image needs the docker runner, not {}", options.runner));
    if (from_image && options.runner != "host") {
      throw InputError(fmt::format("{} comes from an image, which the {} cannot run", variant::label(target->toolchain),
                                   options.runner),
                       "use --runner docker, or --runner host if that toolkit is installed here");
    }
    return {};
  }
  if (!options.image.empty()) return options.image;
  if (target && !target->toolchain.image.empty()) return target->toolchain.image;
  return kind != nullptr ? std::string(base_image) : "";
}

fs::path anchored(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path));
}

}  // namespace

fs::path shared_cache(const Options& options) {
  const std::string given = value_or(options.environment, "PKGBUILD_SHARED_CACHE_DIR");
  return anchored(given.empty() ? options.cache : fs::path(given));
}

bool uses_gpu(const std::optional<variant::Target>& target) {
  return target && target->toolchain.backend != variant::Backend::cpu;
}

Services::Services(Options options, Reporter& reporter, ScriptSlots slots)
    : options_(std::move(options)), reporter_(reporter), slots_(std::move(slots)) {
  options_.output_folder = anchored(options_.output_folder);
  options_.cache = anchored(options_.cache);
  options_.log_folder = anchored(options_.log_folder.empty() ? options_.output_folder / "logs" : options_.log_folder);
}

env::Repository& Services::repository(const Strings& recipe_channels) {
  env::Channels channels{.override_defaults = options_.override_channels || !recipe_channels.empty()};
  for (const std::string& name : options_.channels) {
    // The output folder, which conda-build calls "local", is always searched.
    if (name == "local" || (!name.contains("://") && anchored(name) == options_.output_folder)) continue;
    channels.names.push_back(fs::exists(fs::path(name) / "noarch") ? anchored(name).string() : name);
  }
  if (!options_.override_channels) append(channels.names, recipe_channels);
  return repositories_.try_emplace(channels, channels, options_.cache, options_.network_settings.ca_file, reporter_)
      .first->second;
}

const runner::Runner& Services::runner(const std::optional<variant::Target>& target) {
  const std::string image = image_for(options_, target);
  std::unique_ptr<runner::Runner>& known = runners_[image];
  if (!known) known = start_runner(image);
  return *known;
}

std::optional<FileLock> Services::take_script_slot() const {
  while (slots_.count > 0) {
    for (unsigned slot = 0; slot < slots_.count; ++slot) {
      if (auto lock = FileLock::try_lock(slots_.folder / std::to_string(slot))) return lock;
    }
    pause_for(std::chrono::milliseconds(20));
  }
  return std::nullopt;
}

std::unique_ptr<runner::Runner> Services::start_runner(const std::string& image) {
  const runner::Request request{.environment = options_.environment,
                                .scratch = cache::scratch_folder(options_.cache),
                                .image = image,
                                .pull = options_.pull,
                                .reporter = reporter_};
  const runner::Kind* kind = runner::find_kind(options_.runner);
  return kind != nullptr ? kind->start(request) : runner::start_fitting_runner(request);
}

Options with_channel_of(const fs::path& package, Options options) {
  const fs::path folder = fs::absolute(package).parent_path();
  if (fs::exists(folder / "repodata.json") && options.output_folder == Options().output_folder) {
    options.output_folder = folder.parent_path();
  }
  return options;
}

source::FetchOptions fetch_options(const Options& options) {
  source::FetchOptions fetch{.cache = anchored(options.cache), .network = options.network_settings};
  for (const fs::path& folder : {options.output_folder, options.cache, shared_cache(options), options.log_folder}) {
    if (!folder.empty()) fetch.ignored.push_back(anchored(folder));
  }
  for (const fs::path& folder : options.ignored) fetch.ignored.push_back(anchored(folder));
  return fetch;
}

}  // namespace pkgbuild::build
