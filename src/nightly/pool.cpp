#include "pkgbuild/nightly/pool.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace pkgbuild::nightly {
namespace {

class Pool {
 public:
  Pool(const std::vector<Task>& tasks, const Resources& machine)
      : tasks_(tasks), machine_(machine), states_(tasks.size(), State::waiting) {}

  void serve(const std::function<void(std::size_t)>& work) {
    while (const auto index = take()) {
      std::exception_ptr error;
      try {
        work(*index);
      } catch (...) {
        error = std::current_exception();
      }
      finish(*index, error);
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  enum class State { waiting, running, ended };

  [[nodiscard]] bool can_start(std::size_t index) const {
    const Task& task = tasks_[index];
    const bool fits = running_ == 0 || (used_.cores + task.resources.cores <= machine_.cores &&
                                        used_.memory + task.resources.memory <= machine_.memory);
    return states_[index] == State::waiting && fits &&
           std::ranges::all_of(task.needs, [&](std::size_t need) { return states_[need] == State::ended; });
  }

  /// Waits for a task that can start; nothing once there will be none.
  std::optional<std::size_t> take() {
    std::unique_lock lock(mutex_);
    while (!error_ && std::ranges::contains(states_, State::waiting)) {
      for (std::size_t index = 0; index < tasks_.size(); ++index) {
        if (!can_start(index)) continue;
        states_[index] = State::running;
        ++running_;
        used_.cores += tasks_[index].resources.cores;
        used_.memory += tasks_[index].resources.memory;
        return index;
      }
      task_ended_.wait(lock);
    }
    return std::nullopt;
  }

  void finish(std::size_t index, const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex_);
    states_[index] = State::ended;
    --running_;
    used_.cores -= tasks_[index].resources.cores;
    used_.memory -= tasks_[index].resources.memory;
    if (!error_) error_ = error;
    task_ended_.notify_all();
  }

  const std::vector<Task>& tasks_;
  Resources machine_;
  std::mutex mutex_;
  std::condition_variable task_ended_;
  std::vector<State> states_;
  Resources used_{.cores = 0, .memory = 0};
  std::size_t running_ = 0;
  std::exception_ptr error_;
};

}  // namespace

void run_pool(const std::vector<Task>& tasks, const Resources& machine, std::size_t limit,
              const std::function<void(std::size_t)>& work) {
  Pool pool(tasks, machine);
  std::vector<std::jthread> threads(std::min({tasks.size(), limit, std::size_t{machine.cores}}));
  for (std::jthread& thread : threads) thread = std::jthread([&] { pool.serve(work); });
  threads.clear();
  pool.rethrow();
}

}  // namespace pkgbuild::nightly
