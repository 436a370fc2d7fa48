#include "windows.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "variables.hpp"
#include "windows/job.hpp"
#include "windows/msvc.hpp"
#include "windows/scripts.hpp"

namespace pkgbuild::workspace {
namespace {

/// One of share/windows/programs, copied into the workspace.
fs::path windows_program(Workspace& workspace, const std::string& name) {
  const fs::path sources = data_folder() / "share/windows/programs";
  cache::Key key("windows programs 1");
  for (const std::string& file : list_files(sources)) key.add(file, read_file(sources / file));
  const auto compile = [&](const fs::path& folder) {
    run_with_mingw(workspace, "compiling pkgbuild's Windows programs", {"programs/make.sh"},
                   workspace.mounted_folder(folder, "out", runner::Mount::Access::read_write));
  };
  fs::path copy = workspace.new_folder("program") / name;
  copy_entry(cache::Store(workspace.settings().cache, "programs").obtain_sealed(key, compile).folder / name, copy);
  return copy;
}

void use_msvc(const Workspace& workspace, const Prefix& host, ScriptRun& launch) {
  const windows::Msvc msvc = windows::find_msvc(workspace.settings().msvc);
  const MountedFolder place = workspace.mounted_folder(msvc.folder, "msvc", runner::Mount::Access::read_only);
  launch.mounts.push_back(place.mount());
  for (const auto& [name, value] : windows::msvc_variables(msvc, place.seen_as)) launch.variables[name] = value;
  const fs::path library = host.seen_as / "Library";
  launch.variables["CMAKE_PREFIX_PATH"] = library;
  launch.changes.push_back({.name = "INCLUDE", .value = library / "include"});
  launch.changes.push_back({.name = "LIB", .value = library / "lib"});
  for (const fs::path& folder : windows::program_folders(msvc, place.seen_as))
    launch.changes.push_back({.name = "WINEPATH", .value = folder});
  if (workspace.supplied_toolkit()) launch.changes.push_back({.name = "WINEPATH", .value = "/pkgbuild/cuda/bin"});
}

}  // namespace

void use_windows_tools(Workspace& workspace, const Prefix& host, const Prefix& tools, ScriptRun& launch) {
  windows::use_batch_variables(launch.script);
  std::vector<fs::path> linux_programs{tools.folder / "bin"};
  if (workspace.uses_msvc()) {
    use_msvc(workspace, host, launch);
  } else {
    const MountedFolder programs = workspace.new_mounted_folder("cross");
    launch.mounts.push_back(programs.mount());
    launch.changes.push_back({.name = "PATH", .value = programs.seen_as});
    linux_programs.push_back(programs.folder);
    for (const auto& [name, value] : windows::use_mingw({programs.folder, programs.seen_as},
                                                        {host.folder, host.seen_as}, {tools.folder, tools.seen_as})) {
      launch.variables[name] = value;
    }
    if (workspace.supplied_toolkit()) {
      linux_programs.push_back(workspace.supplied_toolkit()->home() / "bin");
      launch.changes.push_back({VariableChange::Kind::append, "WINEPATH", "/pkgbuild/cuda/bin"});
    }
  }
  if (launch.script.interpreter != "cmd" || tools.records.empty()) return;
  const MountedFolder bridges = workspace.new_mounted_folder("bridges");
  windows::write_bridges(bridges.folder, windows_program(workspace, "bridge.exe"), linux_programs);
  launch.mounts.push_back(bridges.mount());
}

void run_with_mingw(Workspace& workspace, const std::string& title, const Strings& command,
                    const MountedFolder& folder) {
  const Strings compiler{fmt::format("gcc_impl_win-64 {}.*", windows::mingw_release)};
  const runner::Mount tools{fs::canonical(data_folder() / "share/windows"), "/pkgbuild/mingw-scripts"};
  const Prefix mingw =
      workspace.install(workspace.solve("MinGW", compiler, Workspace::Side::build), Workspace::Use::test);
  workspace.run({.title = title,
                 .script = {.text = fmt::format("bash {}/{}", tools.target.string(), shell_join(command))},
                 .prefixes = {mingw},
                 .mounts = {folder.mount(), tools},
                 .folder = folder.seen_as});
}

windows::EntryPointProgram entry_point_program(Workspace& workspace) {
  return [&workspace] { return windows_program(workspace, "entry_point.exe"); };
}

void finish_windows_prefix(Workspace& workspace, const Prefix& prefix, const env::Records& records) {
  windows::add_script_programs(prefix.folder, entry_point_program(workspace));
  for (const spec::Record& record : records) {
    const std::string post_link = fmt::format("Scripts/.{}-post-link.bat", record.name);
    if (!fs::exists(prefix.folder / post_link)) continue;
    workspace.run({.title = "the link script of " + record.name,
                   .script = {.text = "cmd " + shell_quote((prefix.seen_as / post_link).string())},
                   .prefixes = {prefix},
                   .folder = prefix.seen_as,
                   .variables = prefix_variables(prefix, record, workspace.platforms())});
  }
}

}  // namespace pkgbuild::workspace
