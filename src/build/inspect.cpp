#include "pkgbuild/build/inspect.hpp"

#include <algorithm>

#include "cross.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/build/toolkit.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "step.hpp"
#include "tester/package_file.hpp"

namespace pkgbuild::build {
namespace {

std::string run_python(const Options& options, Reporter& reporter, const std::string& program,
                       const fs::path& sources) {
  Services services(options, reporter);
  Log log(reporter);
  Workspace workspace(services, {}, log);
  const Prefix python = workspace.install(workspace.solve("setup.py", {"python", "setuptools"}), Workspace::Use::tools);
  const MountedFolder work = workspace.new_mounted_folder("work");
  source::lay_out({{.origin = source::PathSource{.path = sources}}}, work.folder, fetch_options(options), log);
  const MountedFolder answer = workspace.new_mounted_folder("answer");
  write_file(answer.folder / "program.py", program);
  workspace.run({.title = "reading setup.py",
                 .script = {.text = shell_join({"python", answer.seen_as / "program.py", answer.seen_as / "answer"})},
                 .prefixes = {python},
                 .mounts = {work.mount(), answer.mount()},
                 .folder = work.seen_as,
                 .variables = {{"CONDA_BUILD_STATE", "RENDER"}}});
  return read_file(answer.folder / "answer");
}

}  // namespace

std::vector<SolvedOutput> solve(const plan::Plan& plan, const Options& options, Reporter& reporter) {
  Services services(options, reporter);
  Log log(reporter);
  std::vector<SolvedOutput> outputs;
  std::vector<BuildSpec> earlier;
  for (const plan::Node& node : plan) {
    require_compilable(node.job, options.build_platform);
    workspace::WorkspaceRequest request = workspace_request(node.job);
    request.needs_toolkit = false;
    Workspace workspace(services, request, log);
    BuildSpec spec{.job = node.job};
    solve_environments(workspace, spec, {.earlier = earlier});
    for (const auto& [output, resolved] : std::views::zip(spec.job.outputs, spec.outputs)) {
      if (!output.repeated) outputs.push_back({resolved.metadata, resolved.solution});
    }
    earlier.push_back(std::move(spec));
  }
  return outputs;
}

int open_shell(const recipe::Job& job, const Options& options, Reporter& reporter) {
  Services services(options, reporter);
  Log log(reporter);
  BuildSpec spec = resolve(services, job, log);
  Workspace workspace(services, workspace_request(spec.job), log);
  const StepContext context = lay_out(workspace, spec);
  ReadyStep step = job.shared && shared_steps(job).front()->script ? prepare_shared_step(context, 0)
                                                                   : prepare_output_step(context, 0);
  step.launch.interactive = true;
  step.launch.gpus = options.gpus;
  step.launch.preamble += "PS1='(pkgbuild) \\w\\$ '\n";
  reporter.info(fmt::format("A shell for {}, in $SRC_DIR. Run the script with: {} \"$BUILD_SCRIPT\"", step.launch.title,
                            step.launch.script.interpreter == "bash" ? "bash -e" : step.launch.script.interpreter));
  reporter.info("Everything here is removed when the shell ends.");
  return workspace.try_run(step.launch).status;
}

TestReport test_package(const fs::path& file, const Options& options, const std::vector<fs::path>& config_folders,
                        Reporter& reporter) {
  Services services(with_channel_of(file, options), reporter);
  const tester::Report report = tester::test_file(services, file, config_folders);
  return {.run = report.run, .skipped = report.skipped};
}

Toolkit probe_toolkit(const runner::Runner& runner, const variant::Toolchain& toolchain, const fs::path& scratch) {
  const toolkit::Installed found = toolkit::probe(runner, toolchain, scratch);
  return {.home = found.home, .driver_stub = found.driver_stub};
}

recipe::RenderOptions with_build_services(recipe::RenderOptions render, const Options& options, Reporter& reporter) {
  render.fetch = fetch_options(options);
  render.build_platform = options.build_platform;
  render.run_python = [options, &reporter](const std::string& program, const fs::path& folder) {
    return run_python(options, reporter, program, folder);
  };
  render.fetch_sdist = [options, &reporter](const std::string& requirement) {
    Services services(options, reporter);
    Log log(reporter);
    Workspace workspace(services, {}, log);
    const env::Records records = workspace.solve("pip", {"python 3.12.*", "pip"});
    return workspace::Pip(workspace, {.records = records, .use = Workspace::Use::tools}, "").fetch_sdist(requirement);
  };
  return render;
}

}  // namespace pkgbuild::build
