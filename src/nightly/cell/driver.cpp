#include "driver.hpp"

#include "../last_build.hpp"
#include "check_files.hpp"
#include "compiling/allocation.hpp"
#include "net/backoff.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/nightly/report.hpp"
#include "pkgbuild/nightly/start.hpp"
#include "stages.hpp"

namespace pkgbuild::nightly {
namespace {

using build::Stage;

CellResult ended(CellResult result, Status status, std::string reason) {
  result.status = status;
  result.reason = std::move(reason);
  result.packages.clear();
  return result;
}

/// Keeps what a cell has to say in its folder, away from the terminal. A cell that says nothing has no file.
class CellLog final : public Reporter {
 public:
  explicit CellLog(fs::path file) : file_(std::move(file)) {}

  void info(std::string_view message) override { open().info(message); }
  void warning(const Location& where, std::string_view message) override { open().warning(where, message); }
  void error(std::string_view message) override { open().error(message); }

 private:
  build::Log& open() {
    std::call_once(opened_, [&] { log_.keep_in(file_, build::Log::Mode::append); });
    return log_;
  }

  fs::path file_;
  std::once_flag opened_;
  Reporter silent_;
  build::Log log_{silent_};
};

class PlanDriver final : public build::CellDriver {
 public:
  PlanDriver(const Workspace& workspace, const Start& start, const std::vector<PlannedCell>& cells, CellWork work,
             std::optional<FileLock>* lock)
      : results(cells.size()), workspace_(workspace), start_(start), cells_(cells), work_(work), lock_(lock) {
    for (const PlannedCell& cell : start.cells) needed_.insert(cell.needs.begin(), cell.needs.end());
  }

  std::optional<Json> begin(std::size_t index) override {
    const Cell& cell = cell_at(index);
    const std::optional<CellResult> earlier = store_.result(start_.id, cell.id);
    if (earlier && earlier->awaits_gpu && work_ != CellWork::before_gpu) {
      const fs::path kept = staging_folder(store_, start_, cell) / "jobs.json";
      Json state = fs::exists(kept) ? load_record(kept) : Json();
      return state.set("result", to_json(*earlier));
    }
    if (earlier) {
      announce(index, *earlier);
    } else if (work_ == CellWork::on_gpu) {
      announce(index, ended(blank_result(start_, cell), Status::failed, "it was not built"));
    } else if (const auto foregone = foregone_result(cell, cells_[index])) {
      store_.save(start_.id, *foregone);
      announce(index, *foregone);
    } else {
      workspace_.reporter.progress(cell.id, 0, 0);
      return Json::Object{{"result", to_json(blank_result(start_, cell))}};
    }
    return std::nullopt;
  }

  void enter_worker() override {
    if (lock_ != nullptr) lock_->reset();
  }

  Json perform(build::Services& worker, std::size_t index, Stage stage, const Json& state, unsigned jobs) override {
    const Cell& cell = cell_at(index);
    const Stopwatch clock;
    const CellResult before = cell_result_from_json(state["result"]);
    CellResult result;
    std::vector<build::StagedJob> staged;
    for (std::int64_t attempt = 1;; ++attempt) {
      result = before;
      staged = attempt_stage(worker, cell, stage, state["staged"], jobs, result);
      result.attempts = std::max(attempt, before.attempts);
      if (!result.passing_fault || attempt > cell.settings.retries) break;
      worker.reporter().info(fmt::format("{}: trying again after: {}", cell.id, outcome_of(result)));
      pause_for(net::pause_after(attempt));
    }
    result.seconds += clock.seconds();
    if (staged.empty()) settle(cell, result, state["staged"], worker.reporter());
    Json next = Json::Object{{"result", to_json(result)}};
    if (!staged.empty()) next.set("staged", to_json(staged));
    return next;
  }

  void end(std::size_t index, const Json& state) override { announce(index, cell_result_from_json(state["result"])); }

  void lose(std::size_t index, const std::string& cause) override {
    const Cell& cell = cell_at(index);
    const fs::path logs = store_.cell_folder(start_.id, cell.id) / "logs";
    CellResult result =
        ended(blank_result(start_, cell), Status::failed, fmt::format("{}\nlogs: {}", cause, logs.string()));
    result.attempts = 1;
    settle(cell, result, {}, workspace_.reporter);
    announce(index, result);
  }

  std::vector<CellResult> results;

 private:
  [[nodiscard]] const Cell& cell_at(std::size_t index) const { return workspace_.plan.cell(cells_[index].id); }

  /// The result of a cell that there is no use in attempting.
  [[nodiscard]] std::optional<CellResult> foregone_result(const Cell& cell, const PlannedCell& planned) const {
    // The run was killed between the two files that a good build is saved in.
    if (fs::exists(store_.packages_folder(start_.id, cell.id))) {
      if (auto latest = store_.latest_build(cell.id); latest && latest->built_in == start_.id) return latest;
    }
    if (!planned.error.empty()) return ended(blank_result(start_, cell), Status::failed, planned.error);
    if (!planned.skipped.empty()) return ended(blank_result(start_, cell), Status::skipped, planned.skipped);
    for (const std::string& need : planned.needs) {
      if (const auto result = store_.result(start_.id, need); result && result->has_packages()) continue;
      return ended(blank_result(start_, cell), Status::blocked,
                   fmt::format("it needs {}, which made no package", need));
    }
    return std::nullopt;
  }

  std::vector<build::StagedJob> attempt_stage(build::Services& worker, const Cell& cell, Stage stage,
                                              const Json& staged, unsigned jobs, CellResult& result) const {
    CellLog cell_log(store_.cell_folder(start_.id, cell.id) / "logs/pkgbuild.log");
    build::Log log(cell_log);
    try {
      build::Options options = options_in_run(workspace_, start_, cell);
      options.jobs = jobs;
      options.gpus = options.gpus || result.awaits_gpu;
      options.is_needed = needed_.contains(cell.id);
      build::Services services(worker, std::move(options), cell_log);
      const CellStages stages{workspace_, start_, cell, services, log, result};
      if (stage == Stage::test) {
        stages.test(build::staged_from_json(staged));
        return {};
      }
      const bool gpu_follows = work_ == CellWork::before_gpu;
      return stages.build(gpu_follows ? build::Gpu::present : gpu_for_tests(services.options(), cell.target));
    } catch (const std::runtime_error& error) {
      check_interrupt();
      result = ended(std::move(result), Status::failed, describe(error));
      result.passing_fault = dynamic_cast<const net::TransientError*>(&error) != nullptr;
      if (!log.file().empty()) log.error(result.reason);
      return {};
    }
  }

  void settle(const Cell& cell, CellResult& result, const Json& staged, Reporter& reporter) const {
    const fs::path staging = staging_folder(store_, start_, cell);
    result.awaits_gpu = work_ == CellWork::before_gpu && result.status == Status::built;
    if (result.awaits_gpu) {
      std::vector<build::StagedJob> jobs = build::staged_from_json(staged);
      for (build::StagedJob& job : jobs)
        job.result = {.status = job.result.status, .artifacts = job.result.artifacts, .log = job.result.log};
      save_record(staging / "jobs.json",
                  Json::parse(redact(Json(Json::Object{{"staged", to_json(jobs)}}).dump()), "a cell's jobs"));
    }
    note_what_checks_left(store_.cell_folder(start_.id, cell.id), result, reporter);
    if (result.status != Status::built) remove_tree(store_.packages_folder(start_.id, cell.id));
    store_.save(start_.id, result);
    if (!result.awaits_gpu) remove_tree(staging);
  }

  void announce(std::size_t index, const CellResult& result) {
    const std::string why = result.status == Status::unchanged ? "" : ": " + result.reason;
    workspace_.reporter.info(fmt::format("{}: {}{}", result.id, to_string(result.status), why));
    results[index] = result;
  }

  const Workspace& workspace_;
  const Store& store_ = workspace_.store;
  const Start& start_;
  const std::vector<PlannedCell>& cells_;
  CellWork work_;
  std::optional<FileLock>* lock_;
  std::set<std::string> needed_;
};

/// How many of the cells are known to need a build, up to `most`.
std::size_t count_changed(const Workspace& workspace, const Start& start, const std::vector<PlannedCell>& cells,
                          std::size_t most) {
  const auto has_changed = [&](const PlannedCell& cell) {
    return cell.skipped.empty() && cell.error.empty() &&
           !LastBuild(workspace, cell).reason_to_build(cell.inputs, start.rebuild).empty() &&
           !workspace.store.result(start.id, cell.id);
  };
  return std::ranges::distance(cells | std::views::filter(has_changed) | std::views::take(most));
}

}  // namespace

std::vector<build::Cell> graph_of(const Workspace& workspace, const std::vector<PlannedCell>& cells) {
  std::vector<build::Cell> graph;
  std::map<std::string, std::size_t> positions;
  for (const PlannedCell& planned : cells) {
    const Cell& cell = workspace.plan.cell(planned.id);
    positions[cell.id] = graph.size();
    graph.push_back({.title = cell.id,
                     .for_gpu = workspace::uses_gpu(cell.target),
                     .cpus = cell.settings.cpus,
                     .memory = cell.settings.memory,
                     .jobs = build_options(cell.settings, {}).jobs,
                     .time_limit = cell.settings.time_limit});
    for (const std::string& need : planned.needs) {
      if (positions.contains(need)) graph.back().needs.push_back(positions.at(need));
    }
  }
  return graph;
}

std::vector<CellResult> run_cells(const Workspace& workspace, const Start& start, const std::vector<PlannedCell>& cells,
                                  CellWork work, const Limits& limits) {
  const Resources machine = compiling::granted_resources(workspace.environment());
  const std::size_t parallel = std::min({limits.parallel, workspace.plan.parallel, std::size_t{machine.cores} + 1});
  std::vector<build::Cell> graph = graph_of(workspace, cells);
  for (build::Cell& cell : graph) cell.jobs = limits.jobs != 0 ? limits.jobs : cell.jobs;
  // The cores go to the cells that are known to need a build, so that a lone one gets them all.
  const std::size_t changed = count_changed(workspace, start, cells, parallel);
  share_out(graph, machine, changed != 0 ? changed : std::min(cells.size(), parallel));

  build::trim_caches(workspace.defaults);
  build::Services services(workspace.defaults, workspace.reporter);
  PlanDriver driver(workspace, start, cells, work, limits.lock);
  build::run_cells(graph, {.resources = machine, .tasks = parallel}, build::Isolation::workers, services, driver);
  return std::move(driver.results);
}

CellResult blank_result(const Start& start, const Cell& cell) {
  const PlannedCell& planned = start.cell(cell.id);
  return {.id = cell.id,
          .recipe = cell.recipe.name,
          .flavour = cell.flavour.name,
          .axes = cell.axes,
          .commit = planned.commit,
          .version = planned.version};
}

CellResult run_cell(const Workspace& workspace, const Start& start, const Cell& cell, CellWork work, unsigned jobs) {
  return run_cells(workspace, start, {start.cell(cell.id)}, work, {.jobs = jobs}).front();
}

void attempt_cell(const Workspace& workspace, const Start& start, const Cell& cell, CellWork work, unsigned jobs) {
  run_cell(workspace, start, cell, work, jobs);
}

}  // namespace pkgbuild::nightly
