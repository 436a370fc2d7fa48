#include "stages.hpp"

#include "base/reflect.hpp"
#include "make.hpp"
#include "packager.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/channel/local.hpp"
#include "result_cache.hpp"
#include "runner/gpus.hpp"
#include "tasks/events.hpp"
#include "tester/emulation.hpp"
#include "workspace/compilers.hpp"

namespace pkgbuild::build {
namespace {

/// A cached result may be restored for a copy of the recipe in another folder.
constexpr std::string_view recipe_folder_mark = "$RECIPE_DIR";

Json relocated(const Json& diagnostics, std::string_view from, std::string_view to) {
  Json moved = Json::Array{};
  for (Json diagnostic : diagnostics.array()) {
    const std::string file = diagnostic["file"].string_or("");
    if (file.starts_with(from)) diagnostic.set("file", fmt::format("{}{}", to, file.substr(from.size())));
    moved.push_back(std::move(diagnostic));
  }
  return moved;
}

std::vector<fs::path> intermediates_of(const StagedJob& job) {
  std::error_code none;
  return {fs::directory_iterator(job.folder / intermediate_folder, none), {}};
}

void report_compiling(const compiling::Activity& activity, Result& result) {
  result.compiler_cache_hits = static_cast<std::int64_t>(activity.count(launcher::Event::Kind::hit));
  result.compiler_cache_misses = static_cast<std::int64_t>(activity.count(launcher::Event::Kind::miss));
  const fs::path trace = fs::path(result.log).replace_extension(".trace.json");
  result.compiling = activity.summary().set("trace", trace.string());
  write_file(trace, activity.chrome_trace().dump());
}

void run_check(Workspace& workspace, const Check& check, const StagedJob& job) {
  const MountedFolder folder = workspace.new_mounted_folder("check");
  const MountedFolder recipe =
      workspace.mounted_folder(job.spec.is_project() ? job.spec.job.recipe_file.parent_path() : job.folder / "recipe",
                               "recipe", runner::Mount::Access::read_only);
  ScriptRun launch =
      packagers_of(job.spec).back()->install(workspace, job.spec, job.result.artifacts, check.requirements);
  launch.title = "the check " + check.name;
  launch.script = {.text = check.command};
  launch.mounts.insert(launch.mounts.end(), {folder.mount(), recipe.mount()});
  launch.folder = folder.seen_as;
  launch.variables["RECIPE_DIR"] = recipe.seen_as;
  const runner::Outcome outcome = workspace.try_run(launch);
  if (!check.output_folder.empty()) copy_tree(folder.folder, check.output_folder);
  if (outcome.status != 0) workspace.fail(launch, outcome);
}

/// Returns a line for each that did not run.
Strings run_checks(Workspace& workspace, const std::vector<Check>& checks, const StagedJob& job) {
  if (job.result.artifacts.empty()) return {};
  Strings skipped;
  for (const Check& check : checks) {
    if (check.needs_gpu && !workspace.has_gpus()) {
      skipped.push_back(fmt::format("the check {} needs a GPU", check.name));
    } else {
      run_check(workspace, check, job);
    }
  }
  return skipped;
}

void deliver(const Services& services, StagedJob& job, Log& log) {
  const fs::path& output_folder = services.settings().output_folder;
  std::vector<Artifact>& artifacts = job.result.artifacts;
  // Another job makes the same package, and the output folder must not depend on which of the two ends last.
  std::erase_if(artifacts, [&](const Artifact& artifact) {
    const auto is_repeat = [&](const auto& pair) {
      return std::get<0>(pair).repeated && std::get<1>(pair).metadata.record.stem() ==
                                               fmt::format("{}-{}-{}", artifact.name, artifact.version, artifact.build);
    };
    return std::ranges::any_of(std::views::zip(job.spec.job.outputs, job.spec.outputs), is_repeat) &&
           fs::exists(output_folder / artifact.subdir / artifact.file.filename());
  });
  std::vector<fs::path> files;
  for (const Artifact& artifact : artifacts) files.push_back(artifact.file);
  files = channel::add_to_folder(output_folder, files, log);
  for (std::size_t index = 0; index < files.size(); ++index) artifacts[index].file = files[index];
  const fs::path& for_later_jobs = services.options().intermediate_folder;
  if (const auto intermediates = intermediates_of(job); !intermediates.empty() && !for_later_jobs.empty())
    channel::add_to_folder(for_later_jobs, intermediates, log);
}

}  // namespace

Json to_json(const std::vector<StagedJob>& jobs) {
  return encode(jobs);
}

std::vector<StagedJob> staged_from_json(const Json& json) {
  return decode<std::vector<StagedJob>>(json);
}

Gpu gpu_for_tests(const Options& options, const std::optional<variant::Target>& target) {
  if (!options.gpus) return Gpu::not_asked_for;
  return runner::has_gpu(workspace::gpu_vendor(target)) ? Gpu::present : Gpu::absent;
}

void build_stage(Services& services, StagedJob& job, Log& log, std::span<const StagedJob> earlier) {
  const Options& options = services.options();
  BuildSpec& spec = job.spec;
  Result& result = job.result;
  PhaseClock clock(result.phases);
  Workspace workspace(services, workspace_request(spec.job), log);
  result.title = spec.outputs.front().metadata.record.stem();
  const auto exists = [&](const Packager* packager) { return packager->exist(workspace, spec); };
  if (options.skip_existing && std::ranges::all_of(packagers_of(spec), exists)) {
    result.status = Result::Status::skipped;
    return;
  }
  for (const StagedJob& other : spec.earlier_jobs.empty() ? earlier.first(0) : earlier) {
    for (const fs::path& file : intermediates_of(other)) workspace.offer_file(file);
    for (const Artifact& package : conda_packages(other.result.artifacts)) workspace.offer_file(package.file);
  }

  const fs::path logs = options.log_folder.empty() ? options.output_folder / "logs" : options.log_folder;
  result.log = real_path(logs) / (result.title + ".log");
  const std::string recipe_folder = spec.job.recipe_file.parent_path();
  result.status = Result::Status::cached;
  const Made made = restore_or_make(workspace, spec, job.folder, [&](const fs::path& folder) {
    result.status = Result::Status::built;
    log.keep_in(result.log, Log::Mode::replace);
    log.info(fmt::format("Building {} ({})", result.title, spec.runner));
    log.take_diagnostics();
    Made fresh{.artifacts = make_packages(workspace, spec, folder, clock)};
    for (Artifact& artifact : fresh.artifacts) artifact.file = artifact.file.lexically_relative(folder);
    fresh.diagnostics = relocated(log.take_diagnostics(), recipe_folder, recipe_folder_mark);
    return fresh;
  });
  job.key = digest(Json(made.key).dump());
  result.artifacts = made.artifacts;
  for (Artifact& artifact : result.artifacts) artifact.file = job.folder / artifact.file;
  if (result.status == Result::Status::cached) {
    log.keep_in(result.log, Log::Mode::append);
    const Json diagnostics = relocated(made.diagnostics, recipe_folder_mark, recipe_folder);
    for (const Json& diagnostic : diagnostics.array()) tasks::replay(diagnostic, log);
  } else if (const auto activity = finish_compiling(workspace)) {
    report_compiling(*activity, result);
  }

  if (spec.makes(archive::Format::wheel) && !std::ranges::contains(result.artifacts, "wheels", &Artifact::subdir)) {
    const std::string message = "no output installs a dist-info folder, so there is no wheel to make";
    if (result.artifacts.empty() && !options.is_needed) throw Failure({.file = spec.job.recipe_file}, message);
    if (!options.is_needed) log.warning({.file = spec.job.recipe_file}, message);
  }
  if (!options.checks.empty() && !spec.is_project()) {
    const fs::path root = workspace.new_folder("recipe");
    copy_tree(lay_out(spec.recipe_files, spec.job, root, services.settings().fetch, log), job.folder / "recipe");
  }
}

void test_stage(Services& services, StagedJob& job, Log& log) {
  const Options& options = services.options();
  Result& result = job.result;
  if (result.status == Result::Status::skipped) return;
  PhaseClock clock(result.phases);
  workspace::WorkspaceRequest request = workspace_request(job.spec.job);
  request.for_tests = true;
  Workspace workspace(services, request, log);
  log.keep_in(result.log, Log::Mode::append);
  const std::string obstacle = options.test || !options.checks.empty() ? tester::start_emulation(workspace) : "";
  const bool has_tests =
      job.spec.makes(archive::Format::wheel) ||
      std::ranges::any_of(job.spec.job.outputs, [](const auto& output) { return !output.tests.empty(); });
  if (options.test && has_tests && obstacle.empty()) {
    const cache::Key key = verdict_key(job.key, result.artifacts, gpu_for_tests(options, job.spec.job.target));
    result.skipped_tests = recall_or_test(services.settings(), key, [&] {
      Strings skipped;
      for (const Packager* packager : packagers_of(job.spec) | std::views::reverse)
        append(skipped, packager->test(workspace, job.spec, result.artifacts));
      return skipped;
    });
  }
  append(result.skipped_tests,
         obstacle.empty() ? run_checks(workspace, options.checks, job) : Strings{"the tests did not run: " + obstacle});
  clock.finished("test");
  deliver(services, job, log);
  clock.finished("index");
}

}  // namespace pkgbuild::build
