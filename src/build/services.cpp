#include "services.hpp"

#include "base/reflect.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cache/upkeep.hpp"

namespace pkgbuild::build {
namespace {

fs::path shared_cache(const Options& options) {
  const std::string given = value_or(options.environment, "PKGBUILD_SHARED_CACHE_DIR");
  return real_path(given.empty() ? options.cache : fs::path(given));
}

workspace::Settings workspace_settings(const Options& options) {
  const WheelOptions& wheel = options.wheel;
  const source::FetchOptions fetch = fetch_options(options);
  return {.build_platform = options.build_platform,
          .runner = options.runner,
          .image = options.image,
          .pull = options.pull,
          .msvc = options.msvc,
          .channels = options.channels,
          .override_channels = options.override_channels,
          .indexes = workspace::PipIndexes{wheel.index_url, wheel.extra_index_urls, wheel.find_links, wheel.pre},
          .output_folder = real_path(options.output_folder),
          .upstream_folders = options.upstream_folders,
          .upstream_wheels = options.upstream_wheels,
          .network = options.network,
          .gpus = options.gpus,
          .variables = options.variables,
          .jobs = options.jobs != 0 ? options.jobs : compile_jobs(machine_resources(), false),
          .cache = fetch.cache,
          .shared_cache = shared_cache(options),
          .no_cache = options.no_cache,
          .explain = options.explain,
          .fetch = fetch,
          .network_settings = options.network_settings,
          .environment = options.environment};
}

}  // namespace

void trim_caches(const Options& options) {
  const std::string given = value_or(options.environment, "PKGBUILD_CACHE_LIMIT", "50GB");
  const auto limit = parse_size(given);
  if (!limit) throw InputError(fmt::format("PKGBUILD_CACHE_LIMIT is '{}', not a size such as 20GB", given));
  for (const fs::path& root : {options.cache, shared_cache(options)}) cache::trim_daily(root, *limit);
}

source::FetchOptions fetch_options(const Options& options) {
  source::FetchOptions fetch{.cache = real_path(options.cache), .network = options.network_settings};
  fetch.ignored = {fetch.cache, shared_cache(options)};
  for (const fs::path& folder : {options.output_folder, options.log_folder}) {
    if (!folder.empty()) fetch.ignored.push_back(real_path(folder));
  }
  for (const fs::path& folder : options.ignored) fetch.ignored.push_back(real_path(folder));
  return fetch;
}

Options with_channel_of(const fs::path& package, Options options) {
  const fs::path folder = fs::absolute(package).parent_path();
  if (fs::exists(folder / "repodata.json") && options.output_folder == Options().output_folder) {
    options.output_folder = folder.parent_path();
  }
  return options;
}

Services::Services(Options options, Reporter& reporter)
    : Context(workspace_settings(options), reporter), options_(std::move(options)) {}

Services::Services(const Services& other, Options options, Reporter& reporter)
    : Context(other, workspace_settings(options), reporter),
      options_(std::move(options)),
      snapshots_(other.snapshots_) {}

Services Services::for_worker(Reporter& reporter) const {
  Services services(options_, reporter);
  services.snapshots_ = snapshots_;
  return services;
}

const source::Fetched& Services::sources(const recipe::Job& job, Reporter& reporter) {
  const std::string key = encode(job.sources).dump();
  auto& known = snapshots_->sources;
  if (!known.contains(key)) known[key] = source::fetch(job.sources, settings().fetch, reporter);
  return known.at(key);
}

const recipe::Snapshot& Services::recipe_files(const recipe::Job& job, const fs::path& source_folder) {
  const Strings named = named_files(job);
  const std::string key = fmt::format("{:?} {:?} {}", job.recipe_file, source_folder, named);
  auto& known = snapshots_->recipes;
  if (!known.contains(key)) known[key] = take_snapshot(job, named, source_folder, settings().fetch);
  return known.at(key);
}

}  // namespace pkgbuild::build
