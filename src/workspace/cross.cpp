#include "cross.hpp"

#include "toolkit/cross.hpp"
#include "variables.hpp"
#include "windows.hpp"

namespace pkgbuild::workspace {
namespace {

toolkit::CrossPrefix cross_prefix(const Prefix& prefix) {
  return {prefix.folder, prefix.seen_as, prefix.site_packages()};
}

}  // namespace

Strings native_python(const spec::Record& python) {
  const std::string version = major_minor(python.version);
  // A build string ends in _cpython, _cp313 or, without the GIL, _cp313t.
  const std::string abi = python.build.ends_with('t') ? "*" + python.build.substr(python.build.rfind('_')) : "*";
  return {fmt::format("python {}.* {}", version, abi), "pip"};
}

void use_cross_tools(Workspace& workspace, const Prefix& host, const Prefix& tools, ScriptRun& launch) {
  if (!workspace.is_cross()) return;
  if (workspace.is_for_windows()) return use_windows_tools(workspace, host, tools, launch);
  const spec::Platform platform = workspace.platforms().host;
  const MountedFolder programs = workspace.new_mounted_folder("cross");
  toolkit::write_cross_programs(programs.folder, cross_prefix(host), cross_prefix(tools), platform);
  launch.mounts.push_back(programs.mount());
  launch.changes.push_back({.name = "PATH", .value = programs.seen_as});
  if (host.python_version().empty()) return;
  toolkit::install_cross_python(cross_prefix(host), cross_prefix(tools), platform);
  launch.variables["CMAKE_CROSSCOMPILING_EMULATOR"] = programs.seen_as / "cross-emulator";
  // The cross compiler's activation names the host's, which the build prefix's own Python lacks.
  launch.preamble += "unset _CONDA_PYTHON_SYSCONFIGDATA_NAME\n";
}

}  // namespace pkgbuild::workspace
