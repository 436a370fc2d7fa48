#pragma once

#include "compiling/watch.hpp"
#include "workspace.hpp"

/// Puts the launcher (src/launcher) in the place of each compiler, which no build system can then go round.
namespace pkgbuild::workspace {

/// Changes when the launcher does.
std::string wrapper_digest();

/// Wraps gcc, g++, clang, nvcc and hipcc in the `bin` folder of a conda environment or a toolkit.
void wrap_compilers(const MountedFolder& prefix);

/// Wraps the image's compilers too, and tells the launchers of the cache and of their budget.
void use_compiler_cache(Workspace& workspace, const Prefix& tools, ScriptRun& launch);

/// Follows the script's launchers while it runs. Null for a script without any.
std::unique_ptr<compiling::Watch> watch_compilers(Workspace& workspace, const ScriptRun& launch,
                                                  const runner::Invocation& invocation);

/// What the workspace's launchers did; nothing if none ran. It is the measure of the next build's progress.
std::optional<compiling::Activity> finish_compiling(const Workspace& workspace);

}  // namespace pkgbuild::workspace
