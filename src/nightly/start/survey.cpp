#include <algorithm>
#include <ranges>

#include "../values.hpp"
#include "branch.hpp"
#include "build/cross.hpp"
#include "destinations.hpp"
#include "links.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/nightly/start.hpp"
#include "pkgbuild/nightly/versions.hpp"
#include "recipe/steps.hpp"
#include "rendered.hpp"

namespace pkgbuild::nightly {
namespace {

constexpr auto id_format = "%Y%m%dT%H%M%SZ";

std::string request_digest(const Workspace& workspace, const Request& request) {
  const BranchCondition condition(request, workspace);
  const Shard shard = request.shard.value_or(Shard{});
  return digest(fmt::format("{} {}/{} {} {} {}\n{}", request.only, shard.index, shard.count, request.stamp.value_or(0),
                            request.rebuild, condition.identity(), workspace.plan.text));
}

/// Without opening them, which takes credentials that a pull request or a job that only builds does not have.
void check_destinations(const Workspace& workspace) {
  for (const Destination& destination : workspace.plan.destinations) {
    locate_errors(destination.where,
                  [&] { return channel::destination_variables(destination.name, workspace.access); });
  }
}

/// Later than that of every earlier run, even if the clock is not.
UnixTime choose_stamp(const Store& store, const Request& request, const DestinationSurvey& destinations) {
  const Strings runs = store.runs();
  UnixTime earliest = 0;
  if (!runs.empty()) {
    static const Regex id(R"((....)(..)(..)T(..)(..)(..)Z)");
    earliest = parse_time(id.replace(runs.back(), "$1-$2-$3 $4:$5:$6")).value_or(0) + 1;
  }
  if (request.stamp && *request.stamp < earliest) {
    throw InputError(fmt::format("the stamp must be later than that of the last run, {}", runs.back()));
  }
  static const Regex stamp(R"(.*dev(....)(..)(..)(..)(..)(..).*)");
  for (const std::string& version : destinations.nightly_versions() | std::views::values | std::views::join)
    earliest = std::max(earliest, parse_time(stamp.replace(version, "$1-$2-$3 $4:$5:$6")).value_or(0) + 1);
  return request.stamp.value_or(std::max(now(), earliest));
}

class CellPlanner {
 public:
  CellPlanner(const Workspace& workspace, BranchCondition condition, DestinationSurvey& destinations, UnixTime stamp)
      : workspace_(workspace),
        stamp_(stamp),
        condition_(std::move(condition)),
        destinations_(destinations),
        earlier_versions_(destinations.nightly_versions()),
        repositories_(workspace.render_options_for(workspace.plan.cells.front()).fetch, workspace.reporter) {
    for (const Cell& cell : workspace.plan.cells) {
      if (const auto latest = workspace.store.latest_build(cell.id)) remember(cell, *latest);
    }
  }

  RenderedCell survey(const Cell& cell, Rendered& rendered) {
    RenderedCell surveyed{.cell = &cell, .planned = {.id = cell.id}};
    PlannedCell& planned = surveyed.planned;
    if (!rendered.error.empty()) {
      planned.error = rendered.error;
      // Its dependents must be held back, though its recipe cannot say what it makes.
      planned.names = earlier_names_[cell.id];
    } else if (rendered.jobs.empty()) {
      planned.skipped = "the recipe skips this variant";
    } else {
      try {
        for (recipe::Job& job : rendered.jobs) describe_job(job, surveyed);
        fix_sources(cell, rendered.jobs, planned);
        destinations_.describe(cell, rendered.jobs, planned);
        skip_if_foreign(rendered.jobs.front(), surveyed);
      } catch (const std::runtime_error& error) {
        planned.error = describe(error);
        surveyed.files.clear();
      }
    }
    return surveyed;
  }

  [[nodiscard]] StringMap commits() const { return repositories_.commits(); }

 private:
  void remember(const Cell& cell, const CellResult& latest) {
    for (const Package& package : latest.packages) earlier_names_[cell.id].push_back(package.name);
    Strings& versions = earlier_versions_[line_of(cell)];
    if (is_nightly_version(latest.version) && !contains(versions, latest.version)) versions.push_back(latest.version);
  }

  static void describe_job(recipe::Job& job, RenderedCell& surveyed) {
    const Cell& cell = *surveyed.cell;
    PlannedCell& planned = surveyed.planned;
    planned.has_gpu_tests |= std::ranges::any_of(cell.settings.checks, &build::Check::needs_gpu);
    for (const recipe::Output& output : job.outputs) {
      const std::string name = package_name(cell.flavour, output.name);
      if (!contains(planned.names, name)) planned.names.push_back(name);
      surveyed.files.emplace(fmt::format("{}/{}-{}-{}", output.subdir, name, output.version, output.build_string),
                             plan::OutputOf{job, output});
      planned.has_gpu_tests |= cell.settings.test && std::ranges::any_of(output.tests, &recipe::Test::needs_gpu);
    }
    planned.has_gpu_tests &= !cell.target || cell.target->toolchain.backend != variant::Backend::cpu;
    for (const plan::Need& need : plan::needs_of(job))
      surveyed.required.emplace(package_name(cell.flavour, required_name(need.requirement)), need.to);
  }

  /// So one plan can describe all of a project's platforms.
  void skip_if_foreign(const recipe::Job& job, RenderedCell& surveyed) const {
    try {
      if (surveyed.cell->settings.cross) {
        build::require_compilable(job, workspace_.defaults.build_platform);
      } else {
        build::require_buildable(job, workspace_.defaults.build_platform);
      }
    } catch (const InputError& error) {
      surveyed.planned.skipped = error.what();
      surveyed.is_foreign = true;
    }
  }

  void fix_sources(const Cell& cell, const std::vector<recipe::Job>& jobs, PlannedCell& planned) {
    const recipe::Job& first = jobs.front();
    std::optional<Origin> origin = origins_.of(cell, first);
    planned.withheld = condition_.objection(cell, origin);
    planned.version = choose_version(cell, first, origin);
    planned.inputs = {{"settings", digest(cell.settings.inputs.dump())}, {"axes", digest(Json(cell.axes).dump())}};
    if (cell.settings.gpus) planned.inputs["GPU"] = "1";
    if (cell.flavour.version != Flavour::Version::of_recipe) planned.inputs["version"] = without_stamp(planned.version);
    if (first.format != recipe::Format::python_project) planned.inputs["recipe"] = recipe_digest(jobs);

    if (origin) {
      const source::Commit& commit = repositories_.commit(origin->git, cell.settings.retries);
      planned.commit = commit.hash;
      Strings patterns;
      for (const std::string& path : cell.settings.paths)
        patterns.push_back((origin->folder / path).lexically_normal());
      planned.inputs["source"] = patterns.empty() ? commit.hash : repositories_.tree_digest(commit, patterns);
    } else if (const auto* folder = first_source<source::PathSource>(first)) {
      planned.inputs["source"] = repositories_.folder_digest(*folder, cell.settings.paths);
    } else if (first.format == recipe::Format::python_project) {
      // A project that is no folder is an sdist.
      planned.inputs["source"] = first_source<source::UrlSource>(first)->checksums.at(Algorithm::sha256);
    }
    fix_other_commits(cell, jobs);
  }

  void fix_other_commits(const Cell& cell, const std::vector<recipe::Job>& jobs) {
    for (const recipe::Job& job : jobs) {
      for (const source::Source& source : job.sources | std::views::drop(1)) {
        if (const auto* git = std::get_if<source::GitSource>(&source.origin))
          repositories_.commit(*git, cell.settings.retries);
      }
    }
  }

  /// Also moves `origin` to the newest tag, if the flavour follows that.
  std::string choose_version(const Cell& cell, const recipe::Job& job, std::optional<Origin>& origin) {
    const Flavour& flavour = cell.flavour;
    const std::string& of_recipe = job.outputs.front().version;
    if (flavour.revision == Flavour::Revision::newest_tag) {
      const auto tag = newest_tag(repositories_.tags(origin->git.url, cell.settings.retries), flavour.tags);
      if (!tag) {
        throw Failure(fmt::format("{} has no tag that matches '{}' and names a version", origin->git.url, flavour.tags),
                      "tag a release, such as v1.0.0; in CI, fetch the tags");
      }
      origin->git.revision = "refs/tags/" + *tag;
      if (flavour.version == Flavour::Version::of_tag) return *version_of_tag(*tag);
    }
    if (flavour.version != Flavour::Version::nightly) return of_recipe;
    const Strings releases = origin ? released_versions(cell, origin->git.url) : Strings{};
    return nightly_version(releases.empty() ? Strings{of_recipe} : releases, earlier_versions_[line_of(cell)], stamp_);
  }

  Strings released_versions(const Cell& cell, const std::string& url) {
    Strings versions;
    for (const std::string& tag : repositories_.tags(url, cell.settings.retries)) {
      const auto version = wildcard_match(cell.flavour.tags, tag) ? version_of_tag(tag) : std::nullopt;
      if (version) versions.push_back(*version);
    }
    return versions;
  }

  /// Only so that a dry run can tell: the build's own key covers the whole recipe.
  static std::string recipe_digest(const std::vector<recipe::Job>& jobs) {
    Hasher hasher;
    hasher.update(read_text(jobs.front().recipe_file));
    for (const recipe::Job& job : jobs) {
      for (const recipe::Step* step : all_steps(job)) hasher.update(step->script ? step->script->text : "");
    }
    return hasher.hex();
  }

  const Workspace& workspace_;
  UnixTime stamp_;
  BranchCondition condition_;
  DestinationSurvey& destinations_;
  /// By `line_of` a cell.
  std::map<std::string, Strings> earlier_versions_;
  Origins origins_;
  source::Repositories repositories_;
  /// By cell.
  std::map<std::string, Strings> earlier_names_;
};

}  // namespace

std::optional<Start> run_to_resume(const Workspace& workspace, const Request& request) {
  constexpr UnixTime longest_gap = UnixTime{12} * 60 * 60;
  std::optional<Start> open = request.fresh ? std::nullopt : workspace.store.open_run();
  if (!open || open->request != request_digest(workspace, request)) return std::nullopt;
  return request.stamp || now() - open->stamp < longest_gap ? open : std::nullopt;
}

Start survey(const Workspace& workspace, const Request& request) {
  check_destinations(workspace);
  const Strings picked = picked_cells(workspace.plan.cells, request.only);
  const auto rendered = render_cells(workspace);
  const BranchCondition condition(request, workspace);
  DestinationSurvey destinations(workspace);
  if (condition.may_publish()) destinations.read(rendered);
  const UnixTime stamp = choose_stamp(workspace.store, request, destinations);
  CellPlanner planner(workspace, condition, destinations, stamp);
  std::vector<RenderedCell> surveyed;
  for (const auto& [cell, jobs] : std::views::zip(workspace.plan.cells, rendered))
    surveyed.push_back(planner.survey(cell, *jobs));

  std::vector<PlannedCell> cells = with_needs(link_cells(std::move(surveyed), workspace.plan.file), picked);
  return {.id = format_time(stamp, id_format),
          .stamp = stamp,
          .request = request_digest(workspace, request),
          .rebuild = request.rebuild,
          .commits = planner.commits(),
          .cells = request.shard ? shard_of(std::move(cells), *request.shard) : std::move(cells)};
}

std::string reason_to_build(const StringMap& inputs, const std::optional<CellResult>& latest, bool rebuild) {
  if (!latest) return "it was never built";
  if (rebuild) return "--rebuild was given";
  for (const char* label : {"source", "version", "recipe", "axes", "settings", "tags, patches or other sources",
                            "recipe files or dependencies"}) {
    const auto input = inputs.find(label);
    if (input != inputs.end() && input->second != value_or(latest->inputs, label))
      return fmt::format("its {} changed", label);
  }
  // Tests that were given no GPU were skipped, or may have skipped themselves.
  const std::string gpu_then = value_or(latest->inputs, "GPU", "0");
  const bool has_untried = gpu_then != "0" || !latest->skipped_tests.empty();
  return has_untried && value_or(inputs, "GPU", "0") > gpu_then ? "there is now a GPU for its tests" : "";
}

}  // namespace pkgbuild::nightly
