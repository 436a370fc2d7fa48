#pragma once

#include "workspace.hpp"

namespace pkgbuild::workspace {

/// What the build environment needs beside a host environment with this Python, which cannot run.
Strings native_python(const spec::Record& python);

/// In a build for another platform, gives the script a Python that runs, and the cross compilers under their plain
/// names. `tools` is its $BUILD_PREFIX.
void use_cross_tools(Workspace& workspace, const Prefix& host, const Prefix& tools, ScriptRun& launch);

}  // namespace pkgbuild::workspace
