#include "step.hpp"

#include <algorithm>

#include "cross.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "recipe/python/toolkit_requirements.hpp"
#include "workspace/compilers.hpp"
#include "workspace/cross.hpp"
#include "workspace/variables.hpp"
#include "workspace/windows.hpp"

namespace pkgbuild::build {
namespace {

using Access = runner::Mount::Access;

/// From weakest to strongest: the defaults, the recipe's, those of the real environments, and the caller's.
Environment step_variables(const StepContext& context, const recipe::Step& step, const ReadyStep& ready,
                           const spec::Record& package, Environment places) {
  Workspace& workspace = context.workspace;
  Environment facts = std::move(places);
  facts["CPU_COUNT"] = facts["MAX_JOBS"] = facts["CMAKE_BUILD_PARALLEL_LEVEL"] =
      std::to_string(workspace.settings().jobs + compiling::cores_elsewhere(workspace.settings().environment));
  facts["SOURCE_DATE_EPOCH"] = std::to_string(context.spec.timestamp);
  facts.merge(prefix_variables(ready.host, package, context.spec.platforms));
  facts["BUILD_PREFIX"] = ready.tools.seen_as;

  Environment variables = passed_variables(workspace, step);
  for (const auto& [name, value] : step.environment) {
    const bool follows_the_solve = contains({"PY_VER", "CONDA_PY", "PY3K", "NPY_VER", "CONDA_NPY"}, name);
    if (!follows_the_solve || !facts.contains(name)) variables.emplace(name, workspace::expand_variables(value, facts));
  }
  variables.merge(facts);
  variables.merge(build_variables(ready.host, ready.tools, context.spec.platforms));
  if (fs::exists(context.work.folder / ".git")) variables.merge(source::git_variables(context.work.folder));
  // conda-build gives every script these, from the variant if Python is not installed.
  const fs::path library = ready.host.seen_as / "lib" / ("python" + value_or(variables, "PY_VER"));
  variables.insert({{"STDLIB_DIR", library}, {"SP_DIR", library / "site-packages"}});
  return variables;
}

/// conda-build runs such a script with its own Python, and a runner need not have one.
void add_script_python(Workspace& workspace, ScriptRun& launch) {
  const auto has_python = [](const Prefix& prefix) { return prefix.find("python") != nullptr; };
  if (launch.script.interpreter != "python" || std::ranges::any_of(launch.prefixes, has_python)) return;
  const Prefix python =
      workspace.install(workspace.solve("script's Python", {"python"}, Workspace::Side::build), Workspace::Use::test);
  launch.prefixes.insert(launch.prefixes.begin(), python);
}

ReadyStep prepare(const StepContext& context, const recipe::Step& step, const recipe::Solution& solution,
                  const spec::Record& package, const std::string& hash) {
  Workspace& workspace = context.workspace;
  const recipe::Job& job = context.spec.job;
  for (const auto& [role, packages] : {std::pair{"build", &solution.build}, {"host", &solution.host}}) {
    for (const auto& solved : *packages) workspace.log().detail(fmt::format("{}: {}", role, solved.record.stem()));
  }
  const auto host_use = step.merge_build_host ? Workspace::Use::host_with_tools : Workspace::Use::host;
  ReadyStep ready{.host = workspace.install(records_of(solution.host), host_use)};
  const auto tools_use = recipe::python::has_conda_nvcc(job) ? Workspace::Use::tools_as_toolkit : Workspace::Use::tools;
  ready.tools = step.merge_build_host ? ready.host : workspace.install(records_of(solution.build), tools_use);

  ScriptRun& launch = ready.launch;
  launch = {.title = "the build script of " + package.name,
            .script = step.script.value_or(recipe::Script()),
            .prefixes = {ready.host},
            .mounts = {context.work.mount(), context.recipe_root.mount()},
            .folder = context.work.seen_as,
            .variables = step_variables(
                context, step, ready, package,
                {{"SRC_DIR", context.work.seen_as}, {"RECIPE_DIR", context.recipe.seen_as}, {"PKG_HASH", hash}}),
            .final_variables = workspace.settings().variables,
            .network = context.spec.network};
  if (!step.merge_build_host) launch.prefixes.push_back(ready.tools);
  if (job.target) {
    const fs::path home = is_solved(job.target->toolchain) ? ready.tools.seen_as : workspace.toolkit().home;
    launch.final_variables.merge(variant::target_variables(*job.target, home));
  }
  workspace.use_toolkit(launch);
  use_cross_tools(workspace, ready.host, ready.tools, launch);
  if (step.script) use_compiler_cache(workspace, ready.tools, launch);
  if (job.format == recipe::Format::recipe_yaml) {
    launch.script.text =
        workspace::expand_marks(workspace::expand_marks(launch.script.text, launch.final_variables), launch.variables);
  }
  add_python_tools(context, ready);
  link_host_torch(context, launch);
  if (job.format == recipe::Format::meta_yaml) add_script_python(workspace, launch);
  return ready;
}

}  // namespace

StepContext lay_out(Workspace& workspace, BuildSpec& spec) {
  const source::FetchOptions& options = workspace.settings().fetch;
  const MountedFolder work = workspace.new_mounted_folder("work");
  source::lay_out(spec.job.sources, work.folder, options, workspace.log());
  const MountedFolder root = workspace.mounted_folder(workspace.new_folder("recipe"), "recipe", Access::read_only);
  const fs::path recipe = lay_out(spec.recipe_files, spec.job, root.folder, options, workspace.log());
  const fs::path seen_as = root.seen_as.string() + recipe.string().substr(root.folder.string().size());
  return {.workspace = workspace,
          .spec = spec,
          .work = work,
          .recipe = {.folder = recipe, .seen_as = seen_as},
          .recipe_root = root};
}

ReadyStep prepare_shared_step(const StepContext& context, std::size_t index) {
  const recipe::Job& job = context.spec.job;
  const recipe::Metadata& first = context.spec.outputs.front().metadata;
  spec::Record package = first.record;
  package.name = job.shared_name;
  package.version = job.shared_version;
  const std::vector<recipe::Solution>& earlier = context.spec.before_shared;
  return prepare(context, *shared_steps(job).at(index), index < earlier.size() ? earlier[index] : context.spec.shared,
                 package, first.hash);
}

ReadyStep prepare_output_step(const StepContext& context, std::size_t output) {
  const ResolvedOutput& resolved = context.spec.outputs.at(output);
  return prepare(context, context.spec.job.outputs.at(output).step, resolved.solution, resolved.metadata.record,
                 resolved.metadata.hash);
}

payload::Payload collect_payload(const StepContext& context, std::size_t output, const ReadyStep& step,
                                 payload::Snapshot installed, Strings shared_files) {
  Workspace& workspace = context.workspace;
  const recipe::Output wanted = with_recipe_in(context.recipe.folder, context.spec.job).outputs.at(output);
  // Like conda-build, this takes the build environment's Python if the host has none.
  const Prefix& python = step.host.python_version().empty() ? step.tools : step.host;
  payload::Request request{.package_name = wanted.name,
                           .rules = wanted.rules,
                           .prefix = step.host.folder,
                           .placeholder = step.host.seen_as,
                           .build_folders = {step.tools.seen_as, context.work.seen_as},
                           .installed = std::move(installed),
                           .shared_files = std::move(shared_files),
                           .site_packages = python.site_packages(),
                           .python_version = python.python_version(),
                           .destination = workspace.new_folder("package")};
  if (workspace.is_for_windows()) windows::finish_files(request, entry_point_program(workspace));
  // Bytecode is the same on every platform.
  const fs::path program = (workspace.is_for_windows() ? step.tools : python).seen_as / "bin/python";
  if (!request.python_version.empty()) {
    request.run_python = [&](const Strings& arguments) {
      ScriptRun launch{
          .title = "compiling bytecode",
          .script = {.text = shell_quote(program.string()) + " " + shell_join(arguments)},
          .mounts = {step.host.mount()},
          .folder = step.host.seen_as,
          .variables = {{"PYTHONHASHSEED", "0"}, {"SOURCE_DATE_EPOCH", std::to_string(context.spec.timestamp)}}};
      if (step.tools.folder != step.host.folder) launch.mounts.push_back(step.tools.mount());
      workspace.run(launch);
    };
  }
  return payload::collect(request, workspace.log());
}

}  // namespace pkgbuild::build
