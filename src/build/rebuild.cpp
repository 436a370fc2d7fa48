#include "pkgbuild/build/rebuild.hpp"

#include <algorithm>

#include "from_lock.hpp"
#include "lock_file.hpp"
#include "make.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/installation.hpp"

namespace pkgbuild::build {
namespace {

const std::string recipe_hint = "name the original recipe or project with --recipe";

/// Copies the recipe out of an unpacked package, as it was before the rendered files were put beside it.
fs::path restore_recipe(const fs::path& package, const fs::path& unpacked, const fs::path& folder) {
  const fs::path carried = unpacked / "info/recipe";
  if (fs::exists(carried / "parent/meta.yaml")) {
    copy_tree(carried / "parent", folder);
    return folder / "meta.yaml";
  }
  if (fs::exists(carried / "meta.yaml.template")) {
    copy_tree(carried, folder);
    fs::rename(folder / "meta.yaml.template", folder / "meta.yaml");
    fs::remove(folder / "conda_build_config.yaml");
    return folder / "meta.yaml";
  }
  if (!fs::exists(carried / "recipe.yaml")) throw InputError({.file = package}, "carries no recipe", recipe_hint);
  copy_tree(carried, folder);
  for (const char* name : {"rendered_recipe.yaml", "variant_config.yaml"}) fs::remove(folder / name);
  return folder / "recipe.yaml";
}

void require_sources_inside(const recipe::Job& job, const fs::path& package) {
  for (const source::Source& source : job.sources) {
    const auto* path = std::get_if<source::PathSource>(&source.origin);
    const auto* git = std::get_if<source::GitSource>(&source.origin);
    const bool is_local_git = git != nullptr && (git->url.empty() || git->url.starts_with('/'));
    if (path == nullptr && !is_local_git) continue;
    if (fs::exists(path == nullptr ? fs::path(git->url) : path->path)) continue;
    throw InputError({.file = package}, "was built from a folder that it does not carry", recipe_hint);
  }
}

void warn_of_other_tools(const Json& lock, const BuildSpec& spec, Log& log) {
  const auto compare = [&](std::string_view what, const Json& then, std::string_view now) {
    if (then.string_or("") == now) return;
    log.warning({}, fmt::format("{} was '{}' and is now '{}'", what, then.string_or(""), now));
  };
  compare("pkgbuild's version", lock["pkgbuild"], version());
  compare("the runner", lock["runner"], spec.runner);
  compare("the image's digest", lock["image"]["digest"], spec.image_digest);
}

/// What is compared of each file, by path.
StringMap fingerprints(const fs::path& root) {
  StringMap found;
  for (const std::string& path : list_files(root)) {
    const fs::path file = root / path;
    found[path] = fs::is_symlink(file)
                      ? "link to " + fs::read_symlink(file).string()
                      : fmt::format("{} {}", std::to_underlying(fs::status(file).permissions()), digest_file(file));
  }
  return found;
}

std::vector<Difference> compare_trees(const StringMap& before, const StringMap& after) {
  std::vector<Difference> found;
  for (const auto& [path, fingerprint] : before) {
    if (value_or(after, path) != fingerprint) found.push_back({path, after.contains(path) ? "differs" : "is missing"});
  }
  for (const auto& [path, fingerprint] : after) {
    if (!before.contains(path)) found.push_back({path, "is new"});
  }
  return found;
}

/// The one of the same file name, or else of the same package name.
const Artifact& counterpart(const std::vector<Artifact>& made, const fs::path& package, const std::string& name) {
  const auto closeness = [&](const Artifact& artifact) {
    return std::tuple(archive::package_format(artifact.file) == archive::package_format(package),
                      artifact.file.filename() == package.filename(), artifact.name == name);
  };
  return *std::ranges::max_element(made, {}, closeness);
}

}  // namespace

Rebuilt rebuild(const RebuildRequest& request, Options options, Reporter& reporter) {
  const Json lock = read_lock(request.package);
  options = options_from_lock(lock, archive::package_format(request.package).value(), std::move(options));
  Services services(with_channel_of(request.package, options), reporter);
  const TemporaryFolder scratch(cache::scratch_folder(services.settings().cache));
  archive::extract(request.package, scratch / "old");
  RebuildRequest with_recipe = request;
  // Not in the cache, which a path source leaves out.
  const TemporaryFolder restored;
  if (request.recipe.empty())
    with_recipe.recipe = restore_recipe(request.package, scratch / "old", restored / "copy/recipe");
  recipe::Job job = job_from_lock(lock, with_recipe, options, reporter);
  if (request.recipe.empty()) require_sources_inside(job, request.package);

  Log log(reporter);
  const fs::path logs = fs::absolute(options.output_folder) / "logs";
  log.keep_in(logs / (request.package.filename().string() + ".rebuild.log"), Log::Mode::replace);
  BuildSpec spec = resolve(services, std::move(job), log, {.lock = lock});
  warn_of_other_tools(lock, spec, log);
  log.info(fmt::format("Rebuilding {} ({})", request.package.filename().string(), spec.runner));
  Workspace workspace(services, workspace_request(spec.job, spec.toolkit), log);
  std::vector<Phase> phases;
  PhaseClock clock(phases);
  const std::vector<Artifact> made = make_packages(workspace, spec, scratch / "made", clock);

  const Artifact& again = counterpart(made, request.package, spec.job.outputs.at(lock["output"].integer()).name);
  Rebuilt result{.sha256 = again.sha256, .identical = again.sha256 == digest_file(request.package)};
  if (result.identical) return result;
  archive::extract(again.file, scratch / "new");
  result.differences = compare_trees(fingerprints(scratch / "old"), fingerprints(scratch / "new"));
  result.file = logs / "rebuilt" / again.file.filename();
  copy_entry(again.file, result.file);
  return result;
}

}  // namespace pkgbuild::build
