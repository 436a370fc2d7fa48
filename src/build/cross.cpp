#include "cross.hpp"

#include "recipe/steps.hpp"
#include "step.hpp"
#include "toolkit/cross.hpp"
#include "windows/job.hpp"
#include "windows/msvc.hpp"

namespace pkgbuild::build {
namespace {

windows::Compiler windows_compiler(const fs::path& msvc) {
  return msvc.empty() ? windows::Compiler::mingw : windows::Compiler::msvc;
}

}  // namespace

void require_compilable(const recipe::Job& job, const std::string& build_platform) {
  if (!toolkit::can_cross_compile({{build_platform}, {job.target_platform}})) {
    require_buildable(job, build_platform);
  } else if (spec::Platform{job.target_platform}.is_windows()) {
    windows::require_toolkit(job);
  } else if (job.target && job.target->toolchain.backend == variant::Backend::rocm) {
    throw InputError({.file = job.recipe_file}, "AMD has no ROCm for " + job.target_platform);
  }
}

std::string check_windows_compiler(const recipe::Job& job, const fs::path& msvc) {
  if (!spec::Platform{job.target_platform}.is_windows()) return {};
  windows::require_compiler(job, windows_compiler(msvc));
  return msvc.empty() ? "" : stamp(windows::find_msvc(msvc));
}

void adapt_to_cross(recipe::Job& job, const Workspace& workspace) {
  if (!workspace.is_cross()) return;
  job.target = workspace.target();
  if (workspace.is_for_windows()) windows::adapt_requirements(job, windows_compiler(workspace.settings().msvc));
  for (recipe::Step* step : all_steps(job)) {
    std::erase_if(step->build, [&](const recipe::Requirement& each) {
      // The gxx that we add ourselves stands on no line of a file, and is for the builder.
      return (each.spec == "gxx" && each.where.line == 0) || each.spec.starts_with("cross-python") ||
             (job.target && supplied_by_image(*job.target, each.spec));
    });
  }
}

void link_host_torch(const StepContext& context, ScriptRun& launch) {
  Workspace& workspace = context.workspace;
  const spec::Platform host = workspace.platforms().host;
  for (const PipPackage& package : context.spec.pip_packages) {
    if (!workspace.is_cross() || host.is_windows() || !package.requirement.starts_with("torch==")) continue;
    const workspace::Python python{.records = records_of(context.spec.outputs.front().solution.build),
                                   .use = Workspace::Use::tools,
                                   .machine = host.architecture()};
    const MountedFolder site =
        workspace.mounted_folder(workspace.new_folder("site"), "host-site", runner::Mount::Access::read_only);
    workspace::Pip(workspace, python, "torch")
        .install({{package.requirement, "torch for " + host.subdir}}, site.folder);
    launch.mounts.push_back(site.mount());
    // The linker passes over the libraries of another processor.
    launch.changes.push_back(
        {workspace::VariableChange::Kind::append, "LDFLAGS", "-L" + (site.seen_as / "torch/lib").string(), ' '});
  }
}

}  // namespace pkgbuild::build
