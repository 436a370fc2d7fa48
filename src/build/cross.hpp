#pragma once

#include "services.hpp"

/// Jobs for another platform than the builder's.
namespace pkgbuild::build {

struct StepContext;

/// Like `require_buildable`, but a job that can be cross-compiled passes.
void require_compilable(const recipe::Job& job, const std::string& build_platform);
/// For a Windows job, throws InputError unless `msvc`, or MinGW without it, can build it. Returns `BuildSpec::msvc`.
std::string check_windows_compiler(const recipe::Job& job, const fs::path& msvc);

/// Takes out the requirements that pkgbuild meets in another way, and gives the job the workspace's toolkit.
void adapt_to_cross(recipe::Job& job, const Workspace& workspace);
/// In a cross build the torch that a project imports is the builder's. This gives the linker the host's.
void link_host_torch(const StepContext& context, ScriptRun& launch);

}  // namespace pkgbuild::build
