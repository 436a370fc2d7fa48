#pragma once

#include "pkgbuild/recipe/wheel_settings.hpp"
#include "project_pip.hpp"
#include "workspace/torch.hpp"

/// What a build script gets for the sake of Python projects and wheels.
namespace pkgbuild::build {

struct StepContext;
struct ReadyStep;

struct PythonTools {
  /// Holds the pip requirements.
  MountedFolder site;
  /// Where a project's script and we leave files for each other; see share/wheel/build_project.py.
  MountedFolder exchange;
  std::optional<workspace::Torch> torch;
};

/// The output's settings, with the command line's on top.
recipe::WheelSettings merged_settings(const recipe::Output& output, const WheelOptions& options);

/// Installs the pip requirements, checks torch, and extends the step's launch.
void add_python_tools(const StepContext& context, ReadyStep& step);
/// Runs the step's script, and again if a project's back end asked for more requirements.
void run_step(const StepContext& context, const ReadyStep& step);

/// The job with what a project's back end has told of its version and requirements.
BuildSpec settle_project(const StepContext& context, const ReadyStep& step);

}  // namespace pkgbuild::build
