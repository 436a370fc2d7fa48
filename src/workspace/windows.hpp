#pragma once

#include "windows/installed_files.hpp"

/// Ties the module `windows` to workspaces.
namespace pkgbuild::workspace {

class Workspace;
struct MountedFolder;
struct Prefix;
struct ScriptRun;

/// Gives a build's script MinGW or the user's MSVC. `tools` is its $BUILD_PREFIX.
void use_windows_tools(Workspace& workspace, const Prefix& host, const Prefix& tools, ScriptRun& launch);

/// Runs a script of share/windows in `folder`, with MinGW's C compiler.
void run_with_mingw(Workspace& workspace, const std::string& title, const Strings& command,
                    const MountedFolder& folder);

windows::EntryPointProgram entry_point_program(Workspace& workspace);

/// Does what is left to do after `records` were linked into a Windows environment.
void finish_windows_prefix(Workspace& workspace, const Prefix& prefix, const std::vector<spec::Record>& records);

}  // namespace pkgbuild::workspace
