#include "make.hpp"

#include <algorithm>

#include "lock_file.hpp"
#include "pkgbuild/audit/build_audit.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/pack/conda.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "wheel_make.hpp"

namespace pkgbuild::build {
namespace {

Strings waivers_of(const recipe::Output& output, const Options& options) {
  Strings waivers = options.waivers;
  const Json& own = output.settings["waive"];
  append(waivers, own.is_string() ? Strings{own.string()} : own.strings());
  return waivers;
}

class Maker {
 public:
  Maker(Workshop& workshop, const LockedJob& locked, const source::Fetched& sources, fs::path folder, PhaseClock& clock)
      : workshop_(workshop),
        job_(locked.job),
        bench_(lay_out(workshop, locked, sources)),
        folder_(std::move(folder)),
        clock_(clock) {
    clock.finished("sources");
  }

  std::vector<Artifact> make() {
    Strings waivers;
    for (const recipe::Output& output : job_.outputs) append(waivers, waivers_of(output, workshop_.options()));
    audit::validate_waivers(waivers);

    for (std::size_t index = 0; index < shared_steps(job_).size(); ++index) run_shared_step(index);
    for (std::size_t index = 0; index < job_.outputs.size(); ++index) make_output(index);
    if (job_.target && !has_device_code_) audit::require_no_device_sources(bench_.work.folder, *job_.target, waivers);
    if (makes_wheels(job_, workshop_.options()) && !has_wheel_) {
      const std::string message = "no output installs a dist-info folder, so there is no wheel to make";
      if (artifacts_.empty()) throw Failure({.file = job_.recipe_file}, message);
      workshop_.log().warning({.file = job_.recipe_file}, message);
    }
    return std::move(artifacts_);
  }

 private:
  void run_script(const ReadyStep& step) {
    clock_.finished("environments");
    const auto slot = step.launch.script.text.empty() ? std::nullopt : workshop_.take_script_slot();
    clock_.finished("waiting");
    if (!started_) started_ = std::chrono::system_clock::now();
    if (!step.launch.script.text.empty()) run_step(bench_, step);
    clock_.finished("script");
  }

  void run_shared_step(std::size_t index) {
    const ReadyStep step = prepare_shared_step(bench_, index);
    const payload::Snapshot installed = payload::snapshot(step.host.folder);
    std::ignore = copy_shared_files(step.host, installed);
    run_script(step);
    shared_prefix_ = step.host.folder;
    shared_files_ = payload::new_files(shared_prefix_, installed);
  }

  /// Returns those that were copied: a file that the output's own packages installed stays theirs.
  [[nodiscard]] Strings copy_shared_files(const Prefix& host, const payload::Snapshot& installed) const {
    Strings copied;
    for (const std::string& file : shared_files_) {
      if (installed.files.contains(file)) continue;
      copy_entry(shared_prefix_ / file, host.folder / file);
      copied.push_back(file);
    }
    return copied;
  }

  /// meta.yaml's outputs share one work folder; each of recipe.yaml's starts from what the staging output left.
  Bench bench_for(std::size_t index) {
    Bench bench = bench_;
    const bool is_last = index + 1 == job_.outputs.size();
    if (job_.format == recipe::Format::recipe_yaml && !is_last && job_.outputs[index].step.script &&
        workshop_.runner().isolated()) {
      bench.work = workshop_.new_place("work");
      copy_tree(bench_.work.folder, bench.work.folder);
    }
    return bench;
  }

  void make_output(std::size_t index) {
    const Bench bench = bench_for(index);
    const ReadyStep step = prepare_output_step(bench, index);
    payload::Snapshot installed = payload::snapshot(step.host.folder);
    Strings shared_files = copy_shared_files(step.host, installed);
    run_script(step);

    const LockedJob settled = settle_project(bench, step);
    const Bench done{.workshop = workshop_, .locked = settled, .work = bench.work, .timestamp = bench.timestamp};
    payload::Payload payload;
    if (fills_prefix(job_, workshop_.options())) {
      workshop_.log().progress("collecting the files", 0, 0);
      payload = collect_payload(done, index, step, std::move(installed), std::move(shared_files));
      clock_.finished("collect");
    }
    audit::BuildSubject subject = audit_subject(done, index, step);
    if (makes_wheels(job_, workshop_.options())) pack_wheel({done, index, step, payload, subject});
    if (formats_of(job_, workshop_.options()) == std::vector{archive::Format::wheel}) return;

    subject.root = payload.root;
    const audit::BuildVerdict verdict = audit::audit_build(subject, workshop_.log());
    note(verdict);
    clock_.finished("audit");
    pack_conda(done, index, payload, verdict);
    clock_.finished("pack");
  }

  [[nodiscard]] audit::BuildSubject audit_subject(const Bench& bench, std::size_t index, const ReadyStep& step) const {
    const recipe::Output& output = job_.outputs[index];
    return {.package_name = output.name,
            .target = job_.target,
            .depends = bench.locked.outputs[index].metadata.record.depends,
            .host_prefix = step.host.folder,
            .build_prefix = step.tools.folder,
            .work = bench.work.folder,
            .system_libraries = output.missing_dso_allowlist,
            .waivers = waivers_of(output, workshop_.options()),
            .started = *started_};
  }

  void note(const audit::BuildVerdict& verdict) {
    has_device_code_ = has_device_code_ || verdict.has_device_code;
    if (!verdict.summary.empty()) workshop_.log().info("  " + verdict.summary);
  }

  void pack_wheel(const WheelRequest& request) {
    if (const auto wheel = make_wheel(request, folder_)) {
      note(wheel->verdict);
      artifacts_.push_back(wheel->artifact);
      has_wheel_ = true;
    }
    clock_.finished("wheel");
  }

  void pack_conda(const Bench& bench, std::size_t index, const payload::Payload& payload,
                  const audit::BuildVerdict& verdict) {
    const Options& options = workshop_.options();
    const recipe::Metadata& metadata = bench.locked.outputs[index].metadata;
    StringMap extra_files = {
        {std::string(lock_file), describe_lock(workshop_, bench.locked, index, bench.timestamp).dump(1)},
        {"pkgbuild/audit.json", verdict.report.dump(1)}};
    if (!metadata.run_environment.empty()) extra_files["requires"] = join(metadata.run_environment, "\n") + "\n";
    pack::write_info({.job = bench.locked.job,
                      .output = bench.locked.job.outputs[index],
                      .metadata = metadata,
                      .payload = payload,
                      .work = bench.work.folder,
                      .channels = workshop_.repository().channel_urls(),
                      .extra_files = std::move(extra_files),
                      .timestamp = bench.timestamp,
                      .output_folder = options.output_folder},
                     workshop_.log());
    const spec::Record& record = metadata.record;
    for (const archive::Format format : formats_of(job_, options)) {
      if (format == archive::Format::wheel) continue;
      const fs::path file = folder_ / record.subdir / (record.stem() + std::string(archive::extension(format)));
      workshop_.log().progress("packing " + file.filename().string(), 0, 0);
      pack::write_conda_package(payload.root, file, {.timestamp = bench.timestamp, .level = options.compression_level});
      artifacts_.push_back({.file = file,
                            .name = record.name,
                            .version = record.version,
                            .build = record.build,
                            .subdir = record.subdir,
                            .sha256 = digest_file(file),
                            .size = fs::file_size(file),
                            .audit = verdict.report});
      workshop_.offer(env::local_record(metadata.index, file));
    }
  }

  Workshop& workshop_;
  const recipe::Job& job_;
  Bench bench_;
  fs::path folder_;
  PhaseClock& clock_;
  std::optional<std::chrono::system_clock::time_point> started_;
  fs::path shared_prefix_;
  Strings shared_files_;
  bool has_device_code_ = false;
  bool has_wheel_ = false;
  std::vector<Artifact> artifacts_;
};

}  // namespace

void PhaseClock::finished(std::string_view name) {
  auto phase = std::ranges::find(phases_, name, &Phase::name);
  if (phase == phases_.end()) phase = phases_.insert(phase, {.name = std::string(name)});
  phase->seconds += std::exchange(watch_, {}).seconds();
}

std::vector<archive::Format> formats_of(const recipe::Job& job, const Options& options) {
  if (!options.formats.empty()) return options.formats;
  return {job.format == recipe::Format::python_project ? archive::Format::wheel : archive::Format::tar_bz2};
}

std::vector<Artifact> make_packages(Workshop& workshop, const LockedJob& locked, const source::Fetched& sources,
                                    const fs::path& folder, PhaseClock& clock) {
  return Maker(workshop, locked, sources, folder, clock).make();
}

}  // namespace pkgbuild::build
