#pragma once

#include <list>

#include "services.hpp"

namespace pkgbuild::build {

/// Runs the jobs of a plan in copies of this process, because libmamba allows one thread in each. A copy takes job
/// after job, so that it loads the repodata once. What they report is passed on here, a job's lines together.
class Workers {
 public:
  using Work = std::function<Result(Services&, std::size_t job)>;

  Workers(const plan::Plan& plan, const Options& options, Reporter& reporter, Work work);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Interrupts those that are busy, and waits until they have cleaned up.
  ~Workers();

  void start(std::size_t job);
  /// Waits for the next job to end.
  std::pair<std::size_t, Result> wait();

 private:
  struct Worker {
    int pid = 0;
    File socket;
    std::optional<std::size_t> job;
    std::string unread;
    /// Indented lines, which make sense only beside the line that names their job.
    std::vector<Json> held;
  };

  Worker& add_worker();
  void serve(const File& socket) const;
  std::optional<Result> receive(Worker& worker);
  void pass_on(Worker& worker, Json event);

  const plan::Plan& plan_;
  const Options& options_;
  Reporter& reporter_;
  Work work_;
  TemporaryFolder slots_;
  std::list<Worker> workers_;
};

}  // namespace pkgbuild::build
