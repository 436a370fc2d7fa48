#include "cells.hpp"

#include "cache/host_scratch.hpp"
#include "resolve.hpp"
#include "tasks/events.hpp"
#include "tasks/workers.hpp"

namespace pkgbuild::build {
namespace {

constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30U;

std::uint64_t memory_per_compiler(bool for_gpu) {
  return for_gpu ? 4 * gibibyte : gibibyte;
}

class ProcessExecutor final : public tasks::Executor {
 public:
  ProcessExecutor(const std::vector<Cell>& cells, Isolation isolation, Services& services, CellDriver& driver)
      : cells_(cells), isolation_(isolation), services_(services), driver_(driver), progress_(cells.size()) {}

  State start(std::size_t task) override {
    const std::size_t cell = cell_of(task);
    Progress& progress = progress_[cell];
    if (stage_of(task) == Stage::build) progress.state = driver_.begin(cell);
    if (!progress.state || progress.state->contains("staged") != (stage_of(task) == Stage::test)) return State::ended;
    Json message;
    message.set("task", task).set("state", *std::exchange(progress.state, {}));
    if (isolation_ == Isolation::this_process) {
      accept(task, perform(services_, message));
      return State::ended;
    }
    // The time that a cell waits between its tasks does not count.
    const auto& limit = cells_[cell].time_limit;
    progress.spent -= Clock::now().time_since_epoch();
    workers_.send(task, message, limit ? Clock::time_point(*limit - progress.spent) : Clock::time_point::max());
    return State::running;
  }

  std::size_t wait() override {
    tasks::Workers::Reply reply = workers_.wait();
    const std::size_t cell = cell_of(reply.task);
    progress_[cell].spent += Clock::now().time_since_epoch();
    if (reply.answer) {
      accept(reply.task, std::move(*reply.answer));
    } else if (reply.timed_out) {
      const auto limit = static_cast<double>(cells_[cell].time_limit->count());
      driver_.lose(cell, fmt::format("it passed its time limit of {}", human_duration(limit)));
    } else {
      driver_.lose(cell, fmt::format("its process ended with status {}{}", reply.status,
                                     reply.status == 137 ? ": it was killed, perhaps for lack of memory" : ""));
    }
    return reply.task;
  }

 private:
  using Clock = tasks::Workers::Clock;

  struct Progress {
    /// Nothing while a worker has it, and once the cell has ended.
    std::optional<Json> state;
    Clock::duration spent{};
    /// Indented lines, which make sense only beside the line that names their cell.
    std::vector<Json> held;
  };

  Json perform(Services& services, const Json& message) {
    const auto task = static_cast<std::size_t>(message["task"].integer());
    return driver_.perform(services, cell_of(task), stage_of(task), message["state"], cells_[cell_of(task)].jobs);
  }

  tasks::Workers::Handler enter_worker(Reporter& reporter) {
    driver_.enter_worker();
    return [this, services = services_.for_worker(reporter)](const Json& message) mutable {
      return perform(services, message);
    };
  }

  void accept(std::size_t task, Json state) {
    if (stage_of(task) == Stage::build && state.contains("staged")) {
      progress_[cell_of(task)].state = std::move(state);
    } else {
      driver_.end(cell_of(task), state);
    }
  }

  void pass_on(std::size_t task, Json event) {
    std::vector<Json>& held = progress_[cell_of(task)].held;
    const std::string kind = event["kind"].string();
    const std::string text = event["text"].string();
    if (kind == "detail" || kind == "progress") {
      if (!text.empty()) event.set("text", fmt::format("[{}] {}", cells_[cell_of(task)].title, text));
    } else if (kind == "info" && text.starts_with(' ')) {
      held.push_back(std::move(event));
      return;
    } else if (kind != "warning") {
      for (const Json& earlier : std::exchange(held, {})) tasks::replay(earlier, services_.reporter());
    }
    tasks::replay(event, services_.reporter());
  }

  const std::vector<Cell>& cells_;
  Isolation isolation_;
  Services& services_;
  CellDriver& driver_;
  std::vector<Progress> progress_;
  tasks::Workers workers_{std::bind_front(&ProcessExecutor::enter_worker, this),
                          std::bind_front(&ProcessExecutor::pass_on, this)};
};

}  // namespace

unsigned compile_jobs(const Resources& resources, bool for_gpu) {
  return std::clamp<std::uint64_t>(resources.memory / memory_per_compiler(for_gpu), 1, resources.cores);
}

std::uint64_t memory_for(const Cell& cell, unsigned jobs) {
  // Repodata alone can take a gigabyte.
  return cell.memory != 0 ? cell.memory : std::max(2 * gibibyte, jobs * memory_per_compiler(cell.for_gpu));
}

void share_out(std::vector<Cell>& cells, const Resources& machine, std::size_t at_once) {
  // Twice an even share, since a build spends much of its time outside its compilers.
  const std::size_t twice = std::size_t{2} * machine.cores;
  const auto share = static_cast<unsigned>((twice + at_once - 1) / std::max<std::size_t>(at_once, 1));
  for (Cell& cell : cells) {
    const Resources own{.cores = std::clamp(share, 1U, machine.cores),
                        .memory = cell.memory != 0 ? cell.memory : machine.memory};
    if (cell.jobs == 0) cell.jobs = cell.cpus != 0 ? std::min(cell.cpus, machine.cores) : compile_jobs(own, false);
  }
}

std::vector<tasks::Task> tasks_of(const std::vector<Cell>& cells) {
  std::vector<tasks::Task> graph;
  for (const Cell& cell : cells) {
    // The launchers' budget has the GPU compilers' memory, step by step. This is for what else a script starts.
    tasks::Task build{.resources = {.cores = cell.cpus, .memory = memory_for({.memory = cell.memory}, cell.jobs)}};
    for (const std::size_t need : cell.needs) build.needs.push_back((2 * need) + 1);
    graph.push_back(std::move(build));
    graph.push_back({.needs = {graph.size() - 1}, .resources = {.cores = cell.cpus, .memory = memory_for(cell, 0)}});
  }
  return graph;
}

void run_cells(const std::vector<Cell>& cells, const tasks::Budget& budget, Isolation isolation, Services& services,
               CellDriver& driver) {
  if (isolation == Isolation::workers && cells.size() > 1) preload(services);
  ProcessExecutor executor(cells, isolation, services, driver);
  tasks::run(tasks_of(cells), budget, executor);
  cache::sweep_host_scratch(services.settings().cache);
}

}  // namespace pkgbuild::build
