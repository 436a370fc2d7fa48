#include "stages.hpp"

#include "../changes.hpp"
#include "../last_build.hpp"
#include "../packages.hpp"
#include "../start/destinations.hpp"
#include "build/provenance.hpp"
#include "build/resolve.hpp"
#include "build_number.hpp"
#include "jobs.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/nightly/start.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::nightly {
namespace {

using build::BuildSpec;
using build::StagedJob;

constexpr auto backend_label = "backend requirements";

void add_phase(CellResult& result, const std::string& name, double seconds) {
  const auto known = std::ranges::find(result.phases, name, &std::pair<std::string, double>::first);
  (known != result.phases.end() ? *known : result.phases.emplace_back(name, 0)).second += seconds;
}

std::vector<CellResult> upstream_results(const Store& store, const Start& start, const Cell& cell) {
  std::vector<CellResult> results;
  for (const std::string& need : start.cell(cell.id).needs) results.push_back(store.result(start.id, need).value());
  return results;
}

std::vector<Package> packages_of(const std::vector<StagedJob>& jobs, const Store& store) {
  std::vector<Package> packages;
  for (const StagedJob& job : jobs) {
    for (const build::Artifact& artifact : job.result.artifacts) packages.push_back(package_of(artifact, store.root()));
  }
  return packages;
}

class BuildStage : CellStages {
 public:
  explicit BuildStage(const CellStages& stages) : CellStages(stages) {}

  std::vector<StagedJob> run(build::Gpu gpu) {
    const Stopwatch clock;
    std::vector<BuildSpec> specs = resolve(std::nullopt);
    const LastBuild last(workspace, planned_);
    const std::optional<CellResult>& latest = last.recorded;
    result.inputs = planned_.inputs;
    result.inputs["GPU"] = std::to_string(std::to_underlying(gpu));
    if (!jobs_.has_planned_files()) result.inputs["source"] = "edited during the run " + start.id;
    result.reason = reason_to_build(result.inputs, latest, start.rebuild);
    const cache::Key key = key_of(specs);
    if (result.reason.empty()) {
      note_inputs(as_last_asked(specs, *latest), key);
      result.reason = reason_to_build(result.inputs, latest, start.rebuild);
    }
    note_.planned = planned_digest(result.inputs);
    note_.solved = published::short_digest(key.digest());
    const bool is_adopted =
        !result.reason.empty() && !start.rebuild && last.published && adopt(specs, key, *last.published);
    add_phase(result, "compare", clock.seconds());
    if (is_adopted) return keep(as_result(workspace, planned_, *last.published));
    if (result.reason.empty()) return keep(*latest);
    if (!latest && last.published && !start.rebuild)
      result.reason = fmt::format("it cannot stand on the published {}", last.published->record().file_name);

    const bool numbers_builds =
        cell.settings.publish.if_exists == IfExists::next_build_number && planned_.withheld.empty();
    std::vector<StagedJob> staged = numbers_builds ? build_under_a_free_name(specs, latest) : build(specs);
    for (auto [spec, job] : std::views::zip(specs, staged))
      std::tie(spec.backend_requirements, spec.pip_packages) = {job.spec.backend_requirements, job.spec.pip_packages};
    note_inputs(specs, key);
    result.status = staged.empty() ? Status::skipped : Status::built;
    if (staged.empty()) result.reason = "the recipe makes no package at this revision";
    result.built_in = start.id;
    return staged;
  }

 private:
  [[nodiscard]] std::vector<BuildSpec> resolve(std::optional<std::int64_t> build_number) const {
    std::vector<BuildSpec> specs;
    for (plan::Node& node : jobs_.render(build_number)) {
      const build::ResolveRequest request{.earlier = specs, .source_folder = jobs_.source_folder()};
      specs.push_back(build::resolve(services, std::move(node.job), log, request));
    }
    return specs;
  }

  /// If nothing else has changed, a back end would ask for the same again.
  [[nodiscard]] std::vector<BuildSpec> as_last_asked(std::vector<BuildSpec> specs, const CellResult& latest) const {
    const Json asked = Json::parse(value_or(latest.inputs, backend_label, "[]"), "the cell's last build");
    for (auto [spec, requirements] : std::views::zip(specs, asked.array())) {
      if (requirements.array().empty()) continue;
      build::Workspace scripts(services, build::workspace_request(spec.job), log);
      build::resolve_pip(scripts, spec, requirements.strings());
    }
    return specs;
  }

  /// Whether the published build has tonight's inputs, and serves the cells that need this one.
  [[nodiscard]] bool adopt(std::vector<BuildSpec> specs, const cache::Key& key, const published::Build& last) const {
    if (last.note.planned != note_.planned || last.note.solved != note_.solved) return false;
    const bool is_needed = services.options().is_needed;
    // Those cells would install an intermediate package, which is never published.
    if (is_needed && specs.front().fills_prefix() && specs.front().makes_only_wheels()) return false;
    if (!last.note.backend_requirements.empty()) {
      build::Workspace scripts(services, build::workspace_request(specs.front().job), log);
      build::resolve_pip(scripts, specs.front(), last.note.backend_requirements);
      if (pip_digest(specs.front()) != last.note.pip_packages) return false;
    }
    try {
      fetch_published(workspace, cell.id, last);
    } catch (const std::runtime_error& error) {
      log.warning({}, fmt::format("cannot download the published build: {}", error.what()));
      if (is_needed) return false;
    }
    note_inputs(specs, key);
    return true;
  }

  [[nodiscard]] cache::Key key_of(const std::vector<BuildSpec>& specs) const {
    const bool by_paths = !cell.settings.paths.empty() && planned_.inputs.contains("source");
    return unstamped_key(specs, by_paths ? std::optional(planned_.commit) : std::nullopt);
  }

  /// `key` is that of the specs before any back end asked for more.
  void note_inputs(const std::vector<BuildSpec>& specs, cache::Key key) const {
    if (std::ranges::any_of(specs, [](const auto& spec) { return !spec.backend_requirements.empty(); }))
      key = key_of(specs);
    Json asked = Json::Array{};
    for (const BuildSpec& spec : specs) asked.push_back(spec.backend_requirements);
    std::string sources;
    for (const auto& [label, value] : key.fields()) sources += label.ends_with(" sources") ? value : "";
    result.inputs[backend_label] = asked.dump();
    result.inputs["tags, patches or other sources"] = digest(sources);
    result.inputs["recipe files or dependencies"] = key.digest();
  }

  [[nodiscard]] std::vector<StagedJob> keep(const CellResult& latest) const {
    result.status = Status::unchanged;
    result.reason = latest.built_in.starts_with("published-")
                        ? "nothing has changed since the build that is published"
                        : fmt::format("nothing has changed since the run {}", latest.built_in);
    result.commit = latest.commit;
    result.built_in = latest.built_in;
    result.version = latest.version;
    result.build_number = latest.build_number;
    result.packages = latest.packages;
    result.skipped_tests = latest.skipped_tests;
    result.results = latest.results;
    return {};
  }

  /// A file's name is known only after the build. The last build's is a guess that mostly spares a second one.
  [[nodiscard]] std::vector<StagedJob> build_under_a_free_name(const std::vector<BuildSpec>& specs,
                                                               const std::optional<CellResult>& latest) const {
    if (latest && latest->version == planned_.version)
      result.build_number = std::max(latest->build_number, next_build_number(workspace, cell, latest->packages, true));
    std::vector<StagedJob> staged = build(result.build_number ? resolve(result.build_number) : specs);
    const auto next = next_build_number(workspace, cell, packages_of(staged, workspace.store), false);
    return next ? build(resolve(result.build_number = next)) : staged;
  }

  [[nodiscard]] std::vector<StagedJob> build(const std::vector<BuildSpec>& specs) const {
    const fs::path folder = staging_folder(workspace.store, start, cell);
    // A worker of a killed run may still be cleaning up.
    const FileLock lock(workspace.store.root() / "locks" / cell.id);
    remove_tree(folder);
    std::vector<StagedJob> staged;
    for (const BuildSpec& spec : specs) {
      StagedJob job{.spec = spec, .folder = folder / std::to_string(staged.size())};
      if (!planned_.note.is_null()) job.spec.plan_note = to_json(note_);
      build_stage(services, job, log, staged);
      staged.push_back(std::move(job));
    }
    return staged;
  }

  const PlannedCell& planned_ = start.cell(cell.id);
  published::Note note_ = published::note_from_json(planned_.note);
  CellJobs jobs_{workspace, start, cell, upstream_results(workspace.store, start, cell)};
};

}  // namespace

std::vector<StagedJob> CellStages::build(build::Gpu gpu) const {
  // What a killed attempt left must not serve as a channel.
  remove_tree(services.options().output_folder);
  return BuildStage(*this).run(gpu);
}

void CellStages::test(std::vector<StagedJob> jobs) const {
  result.skipped_tests.clear();
  for (StagedJob& job : jobs) {
    test_stage(services, job, log);
    for (const build::Phase& phase : job.result.phases) add_phase(result, phase.name, phase.seconds);
    result.cache_hits += job.result.compiler_cache_hits;
    result.cache_misses += job.result.compiler_cache_misses;
    if (!job.result.compiling.is_null()) result.compiling.push_back(job.result.compiling);
    append(result.skipped_tests, job.result.skipped_tests);
  }
  result.packages = packages_of(jobs, workspace.store);
  if (!result.packages.empty()) {
    std::vector<build::Artifact> artifacts;
    for (const StagedJob& job : jobs) std::ranges::copy(job.result.artifacts, std::back_inserter(artifacts));
    note_offers(workspace.store, start.id, cell.id, std::move(artifacts));
    if (cell.flavour.version == Flavour::Version::of_recipe) result.version = result.packages.front().version;
  } else if (!fs::exists(services.options().intermediate_folder)) {
    result.status = Status::skipped;
    result.reason = "a channel has its packages";
  }
}

build::Options options_in_run(const Workspace& workspace, const Start& start, const Cell& cell) {
  const Store& store = workspace.store;
  const fs::path folder = store.cell_folder(start.id, cell.id);
  build::Options options = workspace.options_for(cell);
  options.output_folder = store.packages_folder(start.id, cell.id);
  options.intermediate_folder = options.output_folder / "intermediate";
  options.log_folder = folder / "logs";
  for (build::Check& check : options.checks) check.output_folder = folder / "checks" / check.name;
  for (const CellResult& need : upstream_results(store, start, cell)) {
    const fs::path packages = store.packages_folder(need.built_in, need.id);
    options.upstream_folders.insert(options.upstream_folders.end(), {packages / "intermediate", packages});
    for (const Package& package : need.packages | std::views::filter(is_wheel)) {
      if (!spec::whole_file_name(package.file.filename().string()))
        options.upstream_wheels.push_back(package.file.filename());
    }
  }
  return options;
}

fs::path staging_folder(const Store& store, const Start& start, const Cell& cell) {
  return store.cell_folder(start.id, cell.id) / "staged";
}

}  // namespace pkgbuild::nightly
