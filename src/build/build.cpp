#include "pkgbuild/build/build.hpp"

#include <algorithm>

#include "base/reflect.hpp"
#include "cells.hpp"
#include "compiling/activity.hpp"
#include "cross.hpp"
#include "make.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "stages.hpp"

namespace pkgbuild::build {
namespace {

std::string debug_command(const plan::Plan& plan, const recipe::Job& job, const Options& options) {
  Strings command{"pkgbuild", "debug"};
  append(command, options.selection);
  if (plan.size() > 1) append(command, {"--output-id", title_of(job)});
  command.push_back(shown_path(job.recipe_file));
  return redact(shell_join(command));
}

void report_success(const Result& result, Reporter& reporter) {
  for (const std::string& line : result.skipped_tests) reporter.info("  skipped: " + line);
  if (const std::int64_t compiled = result.compiler_cache_hits + result.compiler_cache_misses; compiled > 0) {
    reporter.info(fmt::format("  compiler cache: {} of {} hit", result.compiler_cache_hits, compiled));
  }
  for (const std::string& line : compiling::describe_summary(result.compiling)) reporter.info("  " + line);
  double total = 0;
  Strings parts;
  for (const Phase& phase : result.phases) {
    total += phase.seconds;
    if (phase.seconds >= 0.1) parts.push_back(fmt::format("{} {:.1f}", phase.name, phase.seconds));
  }
  if (result.status == Result::Status::skipped) {
    reporter.info(fmt::format("Skipped {}: it exists", result.title));
  } else if (result.status == Result::Status::cached) {
    reporter.info(fmt::format("Restored {} from the cache in {}", result.title, human_duration(total)));
  } else {
    const std::string breakdown = parts.empty() ? "" : fmt::format(" ({})", join(parts, ", "));
    reporter.info(fmt::format("Built {} in {}{}", result.title, human_duration(total), breakdown));
  }
}

/// A plan without a file: a cell for each job, and no records.
class JobDriver final : public CellDriver {
 public:
  JobDriver(const plan::Plan& plan, Services& services)
      : plan_(plan), services_(services), scratch_(cache::scratch_folder(services.settings().cache)) {
    for (const plan::Node& node : plan) results.push_back({.title = title_of(node.job)});
  }

  std::optional<Json> begin(std::size_t cell) override {
    Strings wheels;
    for (const std::size_t need : plan_[cell].needs) {
      for (const Artifact& artifact : results[need].artifacts) {
        if (artifact.subdir == "wheels" && artifact.whole.empty()) wheels.push_back(artifact.file.filename());
      }
      if (results[need].error.empty()) continue;
      results[cell].status = Result::Status::blocked;
      results[cell].error = fmt::format("it needs {}, which was not built", results[need].title);
      services_.reporter().info(fmt::format("Held back {}: {}", results[cell].title, results[cell].error));
      return std::nullopt;
    }
    return Json::Object{{"wheels", wheels}};
  }

  Json perform(Services& worker, std::size_t cell, Stage stage, const Json& state, unsigned jobs) override {
    Services services(worker, options_for(cell, state, jobs), worker.reporter());
    Log log(worker.reporter());
    std::vector<StagedJob> staged = staged_from_json(state["staged"]);
    if (staged.empty()) staged.push_back({.folder = scratch_ / std::to_string(cell), .result = results[cell]});
    StagedJob& job = staged.front();
    try {
      if (stage == Stage::build) {
        PhaseClock clock(job.result.phases);
        std::ignore = services.sources(plan_[cell].job, log);
        clock.finished("sources");
        job.spec = resolve(services, plan_[cell].job, log);
        clock.finished("solve");
        build_stage(services, job, log);
        // Handing a spec on takes longer than recalling the verdict, which a restored job mostly has.
        if (job.result.status == Result::Status::built) return std::move(Json(state).set("staged", to_json(staged)));
      }
      test_stage(services, job, log);
      report_success(job.result, log);
    } catch (const std::exception& error) {
      check_interrupt();
      report_failure(error, plan_[cell].job, job.result, log);
    }
    remove_tree(job.folder);
    return encode(job.result);
  }

  void end(std::size_t cell, const Json& state) override { results[cell] = decode<Result>(state); }

  void lose(std::size_t cell, const std::string& cause) override {
    results[cell].error = cause;
    services_.reporter().error(fmt::format("{}: {}", results[cell].title, cause));
  }

  std::vector<Result> results;

 private:
  [[nodiscard]] Options options_for(std::size_t cell, const Json& state, unsigned jobs) const {
    Options options = services_.options();
    options.jobs = jobs;
    options.upstream_wheels = state["wheels"].strings();
    options.intermediate_folder = scratch_ / "intermediate";
    options.upstream_folders.push_back(options.intermediate_folder);
    options.is_needed =
        std::ranges::any_of(plan_, [&](const auto& node) { return std::ranges::contains(node.needs, cell); });
    if (!options.is_needed) options.intermediate_folder.clear();
    return options;
  }

  void report_failure(const std::exception& error, const recipe::Job& job, Result& result, Log& log) const {
    result.status = Result::Status::failed;
    result.artifacts.clear();
    result.log = log.file();
    result.error = describe(error);
    result.bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    result.passing_fault = dynamic_cast<const net::TransientError*>(&error) != nullptr;
    std::string message = plan_.size() > 1 ? fmt::format("{}: {}", result.title, result.error) : result.error;
    if (!log.file().empty() && !result.bad_input) {
      message += fmt::format("\n  log: {}\n  reopen: {}", shown_path(log.file()),
                             debug_command(plan_, job, services_.options()));
    }
    log.error(message);
  }

  const plan::Plan& plan_;
  Services& services_;
  TemporaryFolder scratch_;
};

/// Fixes what lies on this machine before the first job starts, so that an edit reaches none of them.
void take_snapshots(const plan::Plan& plan, Services& services) {
  const auto is_local = [](const source::Source& each) {
    return std::holds_alternative<source::PathSource>(each.origin);
  };
  Reporter silent;
  for (const plan::Node& node : plan) {
    try {
      std::ignore = services.recipe_files(node.job, {});
      if (std::ranges::all_of(node.job.sources, is_local)) std::ignore = services.sources(node.job, silent);
    } catch (const std::runtime_error&) {
      // The job will meet the same error, and report it as its own.
      continue;
    }
  }
}

}  // namespace

std::string title_of(const recipe::Job& job) {
  const recipe::Output& output = job.outputs.front();
  return fmt::format("{}-{}-{}", output.name, output.version, output.build_string);
}

void require_buildable(const recipe::Job& job) {
  require_buildable(job, Options().build_platform);
}

void require_buildable(const recipe::Job& job, std::string_view build_platform) {
  if (job.target_platform == build_platform || job.target_platform == "noarch") return;
  const std::string& platform = job.target_platform;
  std::string builder = "a " + platform + " builder";
  if (platform.starts_with("win-")) builder = "a Windows builder";
  if (platform.starts_with("osx-")) builder = "a macOS builder";
  throw InputError({.file = job.recipe_file},
                   fmt::format("a package for {} needs {}, and this machine is {}", platform, builder, build_platform),
                   "pkgbuild render works for any platform, and audit, index and upload take packages built elsewhere");
}

std::vector<Result> build(const plan::Plan& plan, const Options& options, Reporter& reporter) {
  std::vector<Cell> cells;
  for (const plan::Node& node : plan) {
    require_compilable(node.job, options.build_platform);
    cells.push_back({.title = title_of(node.job),
                     .needs = node.needs,
                     .for_gpu = workspace::uses_gpu(node.job.target),
                     .jobs = options.jobs});
  }
  for (const auto& [name, value] : options.variables) check_variable_name(name);
  trim_caches(options);
  Services services(options, reporter);
  if (plan.size() > 1) take_snapshots(plan, services);
  const std::size_t at_once = std::min<std::size_t>(options.parallel, plan.size());
  share_out(cells, machine_resources(), at_once);
  JobDriver driver(plan, services);
  run_cells(cells, {.resources = machine_resources(), .tasks = at_once},
            at_once > 1 ? Isolation::workers : Isolation::this_process, services, driver);
  return std::move(driver.results);
}

std::string input_key(const recipe::Job& job, const Options& options, Reporter& reporter) {
  Services services(options, reporter);
  Log log(reporter);
  return result_key(resolve(services, job, log)).digest();
}

}  // namespace pkgbuild::build
