#include <algorithm>

#include "begin.hpp"
#include "pkgbuild/nightly/finish.hpp"
#include "pkgbuild/nightly/pool.hpp"
#include "pkgbuild/nightly/report.hpp"
#include "pkgbuild/nightly/run.hpp"

namespace pkgbuild::nightly {
namespace {

/// A Slurm that does not confine its jobs still expects them to keep to what they asked for.
Resources available(const Environment& environment) {
  Resources machine = machine_resources();
  const auto granted = parse_integer(value_or(environment, "SLURM_CPUS_PER_TASK"));
  if (granted && *granted > 0 && *granted < machine.cores) machine.cores = static_cast<unsigned>(*granted);
  return machine;
}

/// The cores are divided among the cells that are known to need a build, so that a lone one gets them all.
unsigned fair_share(const Workspace& workspace, const Start& start, const std::vector<PlannedCell>& cells,
                    std::size_t parallel, unsigned cores) {
  const auto changed = static_cast<std::size_t>(std::ranges::count_if(cells, [&](const PlannedCell& cell) {
    return cell.skipped.empty() && cell.error.empty() && !workspace.store.result(start.id, cell.id) &&
           !reason_to_build(cell.inputs, workspace.store.latest_build(cell.id), start.rebuild).empty();
  }));
  const std::size_t at_once = std::clamp<std::size_t>(changed == 0 ? cells.size() : changed, 1, parallel);
  return std::max(1U, static_cast<unsigned>(cores / at_once));
}

Resources resources_for(const Cell& cell, unsigned share, const Resources& machine) {
  const Settings& settings = cell.settings;
  const std::uint64_t memory = settings.memory != 0 ? settings.memory : machine.memory;
  const auto affordable = static_cast<unsigned>(std::max<std::uint64_t>(1, memory / memory_per_cpu(cell)));
  const unsigned cores = std::min(settings.cpus != 0 ? settings.cpus : std::min(share, affordable), machine.cores);
  return {.cores = cores, .memory = settings.memory != 0 ? settings.memory : cores * memory_per_cpu(cell)};
}

std::vector<CellResult> run_cells(const Workspace& workspace, const Start& start, const std::vector<PlannedCell>& cells,
                                  CellWork work, std::size_t parallel) {
  const Resources machine = available(workspace.environment());
  const unsigned share = fair_share(workspace, start, cells, parallel, machine.cores);
  std::vector<Task> tasks;
  std::map<std::string, std::size_t> positions;
  for (const PlannedCell& cell : cells) {
    positions[cell.id] = tasks.size();
    Task& task = tasks.emplace_back(Task{.resources = resources_for(workspace.plan.cell(cell.id), share, machine)});
    for (const std::string& need : cell.needs) {
      if (positions.contains(need)) task.needs.push_back(positions.at(need));
    }
  }

  std::vector<CellResult> results(cells.size());
  run_pool(tasks, machine, parallel, [&](std::size_t index) {
    const Cell& cell = workspace.plan.cell(cells[index].id);
    workspace.reporter.progress(cell.id, 0, 0);
    const CellResult& result = results[index] = run_cell(workspace, start, cell, work, tasks[index].resources.cores);
    const bool says_why = result.status != Status::unchanged;
    workspace.reporter.info(
        fmt::format("{}: {}{}", cell.id, to_string(result.status), says_why ? ": " + result.reason : ""));
  });
  return results;
}

}  // namespace

Run run_locally(const Workspace& workspace, const Request& request, std::size_t parallel) {
  const Begun begun = begin(workspace, request);
  run_cells(workspace, begun.start, begun.start.cells, CellWork::all, parallel);
  return finish(workspace, begun.start);
}

Start start_step(const Workspace& workspace, const Request& request) {
  return begin(workspace, request).start;
}

std::vector<CellResult> cells_step(const Workspace& workspace, const Start& start, const Request& request,
                                   CellWork work, std::size_t parallel) {
  const FileLock lock(lock_file(workspace.store), FileLock::Mode::shared);
  std::vector<PlannedCell> cells = request.shard ? shard_of(start.cells, *request.shard) : start.cells;
  const Strings picked = picked_cells(workspace.plan.cells, request.only);
  std::erase_if(cells, [&](const PlannedCell& cell) { return !contains(picked, cell.id); });
  return run_cells(workspace, start, cells, work, parallel);
}

Run finish_step(const Workspace& workspace, const Start& start) {
  const FileLock lock(lock_file(workspace.store));
  if (std::optional<Run> run = workspace.store.finished(start.id)) return std::move(*run);
  return finish(workspace, start);
}

}  // namespace pkgbuild::nightly
