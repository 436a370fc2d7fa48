#include "wheel_tools.hpp"

#include <algorithm>

#include "make.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/recipe/python_project.hpp"
#include "pkgbuild/wheel/policy.hpp"
#include "recipe/python/toolkit_requirements.hpp"
#include "recipe/shell_variables.hpp"
#include "variant/toolkit_parts.hpp"
#include "workspace/crates.hpp"

namespace pkgbuild::build {
namespace {

/// For the strictest policy that any output asks for.
void link_for_manylinux(const StepContext& context, ScriptRun& launch) {
  const std::string architecture = context.spec.platforms.host.architecture();
  Strings names;
  for (const recipe::Output& output : context.spec.job.outputs) {
    std::string asked = merged_settings(output, context.spec.packing.wheel).manylinux;
    if (asked.empty()) asked = wheel::default_policy;
    names.push_back(wheel::find_policy(asked, architecture).name);
  }
  const std::vector<wheel::Policy> policies = wheel::policies(architecture);
  const wheel::Policy& policy = *std::ranges::find_first_of(policies, names, {}, &wheel::Policy::name);
  launch.variables["PKGBUILD_LIBSTDCXX_VERSIONS"] = join(policy.versions, " ");
  launch.changes.push_back({.name = "COMPILER_PATH", .value = tools_place(context.workspace).seen_as / "linker"});
}

void install_requirements(const StepContext& context, const PythonTools& tools) {
  const BuildSpec& spec = context.spec;
  remove_tree(tools.site.folder);
  fs::create_directory(tools.site.folder);
  project_pip(context.workspace, spec).install(spec.pip_packages, tools.site.folder);
  const Json request = Json::Object{{"installed", pip_requirements(spec)},
                                    {"via_sdist", spec.packing.wheel.via_sdist},
                                    {"install", spec.fills_prefix()}};
  write_file(tools.exchange.folder / "request.json", request.dump());
}

/// Activation scripts overwrite some of these, CMAKE_ARGS among them.
void add_flags_after_activation(const recipe::Step& step, ScriptRun& launch) {
  for (const auto& [name, value] : Environment(launch.variables)) {
    if (!recipe::holds_flags(name) || !(step.environment.contains(name) || contains(step.passed_variables, name)))
      continue;
    launch.final_variables[name] = trim(value + " " + value_or(launch.final_variables, name));
    launch.variables.erase(name);
  }
}

bool may_have_torch(const ReadyStep& step, const fs::path& image_python) {
  const fs::path from_conda = step.host.folder / step.host.site_packages() / "torch/version.py";
  return !image_python.empty() || fs::exists(from_conda) || fs::exists(step.python.site.folder / "torch/version.py");
}

}  // namespace

recipe::WheelSettings merged_settings(const recipe::Output& output, const WheelOptions& options) {
  recipe::WheelSettings settings = wheel_settings(output);
  append(settings.bundle, options.bundle);
  append(settings.exclude, options.exclude);
  if (!options.cuda_runtime.empty()) settings.cuda_runtime = options.cuda_runtime;
  if (!options.manylinux.empty()) settings.manylinux = options.manylinux;
  settings.strip = settings.strip || options.strip;
  settings.local_version = options.local_version.value_or(settings.local_version);
  return settings;
}

void add_python_tools(const StepContext& context, ReadyStep& step) {
  Workspace& workspace = context.workspace;
  const recipe::Job& job = context.spec.job;
  if (!context.spec.is_project() && !context.spec.makes(archive::Format::wheel)) return;
  PythonTools& tools = step.python;
  tools.site = workspace.mounted_folder(workspace.new_folder("site"), "site", runner::Mount::Access::read_only);
  const fs::path image_python = python_of(context.spec, 0).in_image;
  use_site(workspace, step.launch, tools.site, image_python);
  if (context.spec.makes(archive::Format::wheel) && !workspace.is_for_windows())
    link_for_manylinux(context, step.launch);

  if (context.spec.is_project()) {
    tools.exchange = workspace.new_mounted_folder("exchange");
    step.launch.mounts.push_back(tools.exchange.mount());
    step.launch.variables["PKGBUILD_WHEEL_FOLDER"] = tools.exchange.seen_as;
    // conda-build's default; a back end makes a better choice, except for Windows, where it expects Visual Studio.
    if (!job.outputs.front().step.environment.contains("CMAKE_GENERATOR") && !workspace.is_for_windows())
      step.launch.variables.erase("CMAKE_GENERATOR");
    add_flags_after_activation(job.outputs.front().step, step.launch);
    variant::stand_in_for_static_libraries(step.host.folder);
    install_requirements(context, tools);
    if (step.tools.find("rust") != nullptr)
      fetch_crates(workspace, job.outputs.front().settings["project"]["cargo_manifests"].strings(), step.launch);
  }
  if (may_have_torch(step, image_python)) tools.torch = adopt_torch(workspace, step.launch, tools.site);
}

void run_step(const StepContext& context, const ReadyStep& step) {
  Workspace& workspace = context.workspace;
  const runner::Outcome outcome = workspace.try_run(step.launch);
  if (outcome.status == 0) return;
  const fs::path missing = step.python.exchange.folder / "missing.json";
  if (!context.spec.is_project() || !fs::exists(missing)) workspace.fail(step.launch, outcome);
  resolve_pip(workspace, context.spec, Json::load(missing).strings());
  install_requirements(context, step.python);
  workspace.run(step.launch);
}

BuildSpec settle_project(const StepContext& context, const ReadyStep& step) {
  BuildSpec settled = context.spec;
  if (!settled.is_project()) return settled;
  Json facts = Json::load(step.python.exchange.folder / "facts.json");
  if (step.python.torch && settled.job.outputs.front().variant.contains("torch"))
    facts.set("torch", step.python.torch->version);
  recipe::Output& output = settled.job.outputs.front();
  output = recipe::python::settle(output, facts);
  const fs::path wheel = step.python.exchange.folder / "wheel" / facts["wheel"].string();
  if (settled.fills_prefix())
    recipe::python::ignore_unlinked_parts(output, wheel, context.workspace.new_folder("linked"));
  ResolvedOutput& resolved = settled.outputs.front();
  resolved.metadata = recipe::finalize(settled.job, output, {}, resolved.solution, {});
  return settled;
}

}  // namespace pkgbuild::build
