#include "begin.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/nightly/run.hpp"
#include "pkgbuild/nightly/slurm.hpp"

namespace pkgbuild::nightly {
namespace {

/// Lets the cell's own time limit come first, which leaves a result.
constexpr std::chrono::minutes time_to_report{2};
constexpr std::uint64_t memory_to_publish = std::uint64_t{1} << 30U;

class Submitter {
 public:
  Submitter(const Workspace& workspace, const Start& start) : workspace_(workspace), start_(start) {}

  void submit_cell(const PlannedCell& planned) {
    const Cell& cell = workspace_.plan.cell(planned.id);
    const SlurmSettings& slurm = cell.settings.slurm;
    const auto result = workspace_.store.result(start_.id, cell.id);
    if (result && !result->awaits_gpu) return;
    const bool builds = planned.error.empty() && planned.skipped.empty();
    if (!builds) {
      run_cell(workspace_, start_, cell, CellWork::all, 1);
      return;
    }

    const bool gpu_job = result || (planned.has_gpu_tests && !slurm.gpu_partition.empty());
    SlurmJob job = job_for(cell, gpu_job ? "build-for-gpu" : "build");
    for (const std::string& need : planned.needs) {
      if (last_jobs_.contains(need)) job.after.push_back(last_jobs_.at(need));
    }
    if (!result) last_jobs_[cell.id] = submit_and_note(job);
    if (!gpu_job) return;

    job = job_for(cell, "test-on-gpu");
    job.name += "-gpu";
    job.partition = slurm.gpu_partition;
    job.gres = slurm.gres;
    if (!result) job.after = {last_jobs_.at(cell.id)};
    last_jobs_[cell.id] = submit_and_note(job);
  }

  void submit_finish() {
    SlurmJob job{.name = workspace_.plan.name + "-publish",
                 .command = command_for("publish"),
                 .resources = {.cores = 1, .memory = memory_to_publish},
                 .partition = workspace_.plan.slurm.partition,
                 .options = workspace_.plan.slurm.options,
                 .log = workspace_.store.run_folder(start_.id) / "slurm.log"};
    for (const auto& [cell, id] : last_jobs_) job.after.push_back(id);
    submit_and_note(job);
  }

  [[nodiscard]] const Strings& ids() const { return ids_; }

 private:
  [[nodiscard]] Strings command_for(std::string_view step) const {
    return {own_executable(), "nightly", workspace_.plan.file, "--output-folder=" + workspace_.store.root().string(),
            fmt::format("--step={}", step)};
  }

  [[nodiscard]] SlurmJob job_for(const Cell& cell, std::string_view step) const {
    const Settings& settings = cell.settings;
    const unsigned cpus = std::max(settings.cpus, 1U);
    SlurmJob job{
        .name = cell.id,
        .command = command_for(step),
        .resources = {.cores = cpus, .memory = settings.memory != 0 ? settings.memory : cpus * memory_per_cpu(cell)},
        .partition = settings.slurm.partition,
        .options = settings.slurm.options,
        .log = workspace_.store.cell_folder(start_.id, cell.id) / "logs" / "slurm.log"};
    job.command.push_back("--only=" + cell.id);
    if (settings.time_limit) job.time_limit = *settings.time_limit + time_to_report;
    return job;
  }

  /// Noted one by one, so that a later run knows of them even if we are killed.
  std::string submit_and_note(const SlurmJob& job) {
    check_interrupt();
    const IgnoreInterrupts until_noted;
    ids_.push_back(submit(job));
    save_record(slurm_file(workspace_.store, start_.id), Json::Object{{"jobs", ids_}});
    return ids_.back();
  }

  const Workspace& workspace_;
  const Start& start_;
  Strings ids_;
  /// By cell.
  StringMap last_jobs_;
};

void cancel_while_unwinding(const Strings& ids, Reporter& reporter) {
  const IgnoreInterrupts until_cancelled;
  try {
    cancel(ids);
  } catch (const Failure& failure) {
    reporter.warning({}, failure.what());
  }
}

}  // namespace

Submission submit_to_slurm(const Workspace& workspace, const Request& request) {
  const Begun begun = begin(workspace, request);
  Submitter submitter(workspace, begun.start);
  try {
    for (const PlannedCell& cell : begun.start.cells) submitter.submit_cell(cell);
    submitter.submit_finish();
  } catch (...) {
    cancel_while_unwinding(submitter.ids(), workspace.reporter);
    throw;
  }
  workspace.reporter.info(fmt::format("submitted {}; job {} publishes", count_of(submitter.ids().size(), "Slurm job"),
                                      submitter.ids().back()));
  return {.run = begun.start.id, .jobs = submitter.ids()};
}

Run wait_for_slurm(const Workspace& workspace, const Submission& submission) {
  try {
    wait_for(submission.jobs, workspace.reporter);
  } catch (const Interrupted&) {
    cancel_while_unwinding(submission.jobs, workspace.reporter);
    throw;
  }
  if (std::optional<Run> run = workspace.store.finished(submission.run)) return std::move(*run);
  throw Failure(fmt::format("the Slurm job {} ended without a report", submission.jobs.back()),
                fmt::format("see {}; running the plan again resumes the run",
                            (workspace.store.run_folder(submission.run) / "slurm.log").string()));
}

}  // namespace pkgbuild::nightly
