#include "pkgbuild/nightly/schedule.hpp"

#include "../nightly_workspace.hpp"
#include "base/environment_file.hpp"
#include "pkgbuild/nightly/start.hpp"
#include "pkgbuild/source/git.hpp"

namespace pkgbuild::cli {
namespace {

/// Where a schedule is kept, and whether installing or removing it changed anything.
struct Change {
  std::string place;
  bool changed = false;
};

fs::path unit_folder(const Context& context) {
  const std::string config = value_or(context.environment, "XDG_CONFIG_HOME");
  return (config.empty() ? context.home() / ".config" : fs::path(config)) / "systemd" / "user";
}

/// Refuses a file that somebody else wrote.
fs::path own_workflow_file(const fs::path& repository, const fs::path& plan) {
  fs::path file = repository / ".github" / "workflows" / (plan.stem().string() + ".yml");
  if (fs::exists(file) && !nightly::is_our_workflow(read_text(file))) {
    throw InputError({.file = file}, "pkgbuild did not write this workflow, and leaves it alone",
                     "rename it or the plan");
  }
  return file;
}

class Schedule final : public Command {
 public:
  void declare(Arguments& arguments) override {
    arguments.option("PLAN", plan_, "PLAN", "The plan file");
    arguments.option("--with", with_, "cron|systemd|github", "The scheduler (default: cron)");
    arguments.flag("--install", install_, "Put it in your crontab, your systemd or .github/workflows");
    arguments.flag("--remove", remove_, "Take it out again");
    arguments.option("--executor", executor_, "local|slurm", "Passed on to pkgbuild nightly");
    arguments.option("--env-file", environment_file_, "FILE", "NAME=VALUE lines, such as tokens, that each run reads");
  }

  int run(const Context& context) override {
    if (install_ && remove_) throw InputError("--install and --remove exclude each other");
    if (with_ == "github" && (!executor_.empty() || !environment_file_.empty())) {
      throw InputError("--executor and --env-file are for cron and systemd");
    }
    if (remove_) {
      report(context, remove(context), "removed from", "there was none in");
      return 0;
    }
    const auto workspace = nightly_workspace(context, plan_, read_text(plan_), {});
    if (install_) {
      report(context, install(context, workspace), "installed in", "already in");
    } else {
      print(context, texts(workspace));
    }
    if (const auto& cron = workspace.plan.schedule)
      context.reporter.info(format_time(next_after(*cron, now()), "the next time is %Y-%m-%d %H:%M UTC"));
    return 0;
  }

 private:
  [[nodiscard]] nightly::Scheduled scheduled(const nightly::Workspace& workspace) const {
    if (!environment_file_.empty() && !fs::is_regular_file(environment_file_)) {
      throw InputError(fmt::format("there is no file {}", environment_file_));
    }
    if (!environment_file_.empty()) {
      with_environment_file({}, read_text(environment_file_), environment_file_, workspace.reporter);
    }
    return scheduled_run(workspace, executor_.empty() ? Strings{} : Strings{"--executor", executor_},
                         environment_file_.empty() ? fs::path() : fs::absolute(environment_file_));
  }

  /// The top of the plan's work tree, or else its folder.
  [[nodiscard]] fs::path repository() const {
    const fs::path folder = fs::weakly_canonical(fs::absolute(plan_).parent_path());
    const auto checkout = source::checkout_around(folder);
    return checkout ? checkout->top : folder;
  }

  [[nodiscard]] std::string workflow(const nightly::Workspace& workspace) const {
    const nightly::Start start = survey(workspace, {.publish = false});
    for (const nightly::PlannedCell& cell : start.cells) {
      if (!cell.error.empty()) workspace.reporter.warning({}, cell.error);
    }
    return github_workflow(workspace, start, workspace.plan.file.lexically_relative(repository()));
  }

  /// By file name.
  [[nodiscard]] StringMap texts(const nightly::Workspace& workspace) const {
    if (with_ == "cron") return {{"crontab", crontab_entry(scheduled(workspace))}};
    if (with_ == "systemd") return systemd_units(scheduled(workspace));
    return {{fs::path(plan_).stem().string() + ".yml", workflow(workspace)}};
  }

  [[nodiscard]] Change install(const Context& context, const nightly::Workspace& workspace) const {
    if (with_ == "cron") return set_crontab_entry(context, crontab_entry(scheduled(workspace)));
    if (with_ == "systemd") return {unit_folder(context), install_units(scheduled(workspace), unit_folder(context))};
    const fs::path file = own_workflow_file(repository(), plan_);
    const std::string text = workflow(workspace);
    const bool changed = !fs::exists(file) || read_text(file) != text;
    if (changed) write_file(file, text);
    return {file, changed};
  }

  /// Works also after the plan was deleted.
  [[nodiscard]] Change remove(const Context& context) const {
    if (with_ == "cron") return set_crontab_entry(context, "");
    if (with_ == "systemd")
      return {unit_folder(context), nightly::remove_units(nightly::scheduled_name(plan_), unit_folder(context))};
    const fs::path file = own_workflow_file(repository(), plan_);
    return {file, fs::remove(file)};
  }

  [[nodiscard]] Change set_crontab_entry(const Context& context, std::string_view entry) const {
    return {"the crontab", nightly::update_crontab(nightly::scheduled_name(plan_), entry, context.cache_folder())};
  }

  static void print(const Context& context, const StringMap& texts) {
    if (context.json) {
      context.print_json(Json::Object{{"files", texts}});
      return;
    }
    for (const auto& [name, text] : texts) {
      if (texts.size() > 1) context.print("# " + name);
      context.print(texts.size() > 1 ? text : trim(text));
    }
  }

  static void report(const Context& context, const Change& change, std::string_view if_changed,
                     std::string_view if_not) {
    context.json ? context.print_json(Json::Object{{"place", change.place}, {"changed", change.changed}})
                 : context.print(fmt::format("{} {}", change.changed ? if_changed : if_not, change.place));
  }

  std::string plan_;
  std::string with_ = "cron";
  std::string executor_;
  std::string environment_file_;
  bool install_ = false;
  bool remove_ = false;
};

const bool schedule_registered =
    register_command<Schedule>({.name = "schedule",
                                .summary = "Print or install a plan's crontab entry, timer or workflow",
                                .example = "pkgbuild schedule nightly.yaml --install"});

}  // namespace
}  // namespace pkgbuild::cli
