#include "../values.hpp"
#include "base/environment_file.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/nightly/schedule.hpp"

namespace pkgbuild::nightly {

Strings Scheduled::whole_command() const {
  Strings whole = command;
  if (!environment_file.empty()) {
    whole.insert(whole.begin() + 1, {std::string(environment_file_command), environment_file.string(), "--"});
  }
  return whole;
}

std::string scheduled_name(const fs::path& plan_file) {
  const fs::path folder = fs::weakly_canonical(fs::absolute(plan_file).parent_path());
  return fmt::format("pkgbuild-{:.40}-{:.8}", as_name(plan_file.stem().string()),
                     digest((folder / plan_file.filename()).native()));
}

const Cron& schedule_of(const PlanFile& plan) {
  if (!plan.schedule) {
    throw InputError({.file = plan.file}, "the plan has no schedule", R"(add a line such as: schedule: "10 6 * * *")");
  }
  return *plan.schedule;
}

Scheduled scheduled_run(const Workspace& workspace, const Strings& arguments, const fs::path& environment_file) {
  const PlanFile& plan = workspace.plan;
  Scheduled run{.name = scheduled_name(plan.file),
                .cron = schedule_of(plan),
                .command = {own_executable(), "nightly", plan.file},
                .environment_file = environment_file,
                .log = workspace.store.root() / "schedule.log"};
  append(run.command, arguments);
  for (const char* name :
       {"CONDARC", "PKGBUILD_CACHE_DIR", "PKGBUILD_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"}) {
    const std::string path = value_or(workspace.environment(), name);
    if (!path.empty()) run.variables[name] = fs::absolute(path);
  }
  return run;
}

}  // namespace pkgbuild::nightly
