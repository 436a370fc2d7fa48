#pragma once

#include "lock.hpp"
#include "pkgbuild/recipe/wheel_settings.hpp"
#include "wheel_python.hpp"
#include "wheel_torch.hpp"

/// What a build script gets for the sake of Python projects and wheels.
namespace pkgbuild::build {

struct Bench;
struct ReadyStep;

struct PythonTools {
  /// Holds the pip requirements.
  Place site;
  /// Where a project's script and we leave files for each other; see share/wheel/build_project.py.
  Place exchange;
  std::optional<Torch> torch;
};

bool is_project(const recipe::Job& job);
/// The output's settings, with the command line's on top.
recipe::WheelSettings merged_settings(const recipe::Output& output, const WheelOptions& options);
bool makes_wheels(const recipe::Job& job, const Options& options);
/// False for a project of which only a wheel is wanted: its script installs nothing.
bool fills_prefix(const recipe::Job& job, const Options& options);

/// Adds what else can change a wheel or a project's package: the options, our scripts, and what pip chooses.
void add_wheel_inputs(cache::Key& key, Workshop& workshop, const LockedJob& locked);

/// Installs the pip requirements, checks torch, and extends the step's launch.
void add_python_tools(const Bench& bench, ReadyStep& step);
/// Puts `site` on the launch's paths, and share/wheel at $PKGBUILD_WHEEL_TOOLS.
void use_site(const Workshop& workshop, Launch& launch, const Place& site, const fs::path& image_python);

/// Runs the step's script, and again if a project's back end asked for more requirements.
void run_step(const Bench& bench, const ReadyStep& step);

/// The job with what a project's back end has told of its version and requirements.
LockedJob settle_project(const Bench& bench, const ReadyStep& step);

}  // namespace pkgbuild::build
