#include <fcntl.h>

#include "../retry.hpp"
#include "check_files.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/nightly/cell.hpp"
#include "pkgbuild/nightly/report.hpp"

namespace pkgbuild::nightly {
namespace {

using Clock = std::chrono::steady_clock;

CellResult ended(CellResult result, Status status, std::string reason) {
  result.status = status;
  result.reason = std::move(reason);
  return result;
}

/// The result of a cell that there is no use in attempting.
std::optional<CellResult> foregone_result(const Store& store, const Start& start, const Cell& cell) {
  const PlannedCell& planned = start.cell(cell.id);
  if (!planned.error.empty()) return ended(blank_result(start, cell), Status::failed, planned.error);
  if (!planned.skipped.empty()) return ended(blank_result(start, cell), Status::skipped, planned.skipped);
  for (const std::string& need : planned.needs) {
    const auto result = store.result(start.id, need);
    if (result && result->has_packages()) continue;
    return ended(blank_result(start, cell), Status::blocked, fmt::format("it needs {}, which made no package", need));
  }
  return std::nullopt;
}

Command attempt_process(const Workspace& workspace, const Start& start, const Cell& cell, CellWork work,
                        unsigned jobs) {
  Command command{.arguments = {own_executable(), std::string(attempt_command), workspace.plan.file,
                                workspace.store.root(), start.id, cell.id, fmt::format("--jobs={}", jobs)},
                  .merge_output = true};
  if (work == CellWork::on_gpu) command.arguments.emplace_back("--on-gpu");
  return command;
}

CellResult attempt_in_child(const Workspace& workspace, const Start& start, const Cell& cell, Command command) {
  const fs::path folder = workspace.store.cell_folder(start.id, cell.id);
  const fs::path outcome = folder / "attempt.json";
  fs::create_directories(folder / "logs");
  fs::remove(outcome);
  const File log = File::open(folder / "logs" / "pkgbuild.log", O_WRONLY | O_CREAT | O_APPEND);
  command.on_output = [&](std::string_view bytes) { log.write(bytes); };
  const ProcessResult process = run(command);

  if (process.ok() && fs::exists(outcome)) {
    CellResult result = cell_result_from_json(load_record(outcome));
    fs::remove(outcome);
    return result;
  }
  const std::string cause =
      process.timed_out ? fmt::format("it passed its time limit of {}",
                                      human_duration(static_cast<double>(cell.settings.time_limit->count())))
                        : fmt::format("its process ended with status {}{}", process.status,
                                      process.status == 137 ? ": it was killed, perhaps for lack of memory" : "");
  return ended(blank_result(start, cell), Status::failed,
               fmt::format("{}\nlogs: {}", cause, (folder / "logs").string()));
}

CellResult attempt_until_settled(const Workspace& workspace, const Start& start, const Cell& cell, Command command) {
  const auto& limit = cell.settings.time_limit;
  const auto deadline = limit ? Clock::now() + *limit : Clock::time_point::max();
  for (std::int64_t attempt = 1;; ++attempt) {
    if (limit) command.time_limit = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now());
    CellResult result = attempt_in_child(workspace, start, cell, command);
    result.attempts = attempt;
    if (!result.passing_fault || attempt > cell.settings.retries || Clock::now() + pause_after(attempt) >= deadline) {
      return result;
    }
    workspace.reporter.info(fmt::format("{}: trying again after: {}", cell.id, outcome_of(result)));
    pause_for(pause_after(attempt));
  }
}

}  // namespace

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
  const Store& store = workspace.store;
  const std::optional<CellResult> earlier = store.result(start.id, cell.id);
  if (earlier && (!earlier->awaits_gpu || work == CellWork::before_gpu)) return *earlier;
  if (!earlier && work == CellWork::on_gpu) return ended(blank_result(start, cell), Status::failed, "it was not built");
  // The run was killed between the two files that a good build is saved in.
  if (auto latest = store.latest_build(cell.id); latest && latest->built_in == start.id) {
    store.save(start.id, *latest);
    return *latest;
  }
  if (const auto foregone = foregone_result(store, start, cell)) {
    store.save(start.id, *foregone);
    return *foregone;
  }

  const Stopwatch clock;
  const Command command = attempt_process(workspace, start, cell, earlier ? CellWork::on_gpu : work, jobs);
  CellResult result = attempt_until_settled(workspace, start, cell, command);
  result.seconds = clock.seconds() + (earlier ? earlier->seconds : 0);
  result.awaits_gpu = work == CellWork::before_gpu && result.status == Status::built;
  note_what_checks_left(store.cell_folder(start.id, cell.id), result, workspace.reporter);
  if (result.status != Status::built) remove_tree(store.packages_folder(start.id, cell.id));
  store.save(start.id, result);
  return result;
}

}  // namespace pkgbuild::nightly
