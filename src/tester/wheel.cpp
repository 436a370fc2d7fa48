#include "wheel.hpp"

#include <algorithm>

#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/recipe/wheel_settings.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "pkgbuild/wheel/repair.hpp"
#include "pkgbuild/wheel/unpacked.hpp"
#include "workspace/cross.hpp"
#include "workspace/variables.hpp"

namespace pkgbuild::tester {
namespace {

using Access = runner::Mount::Access;
using workspace::Python;

std::string dist_info_file(const fs::path& wheel, const std::string& name) {
  const StringMap found =
      archive::read_members(wheel, [&](std::string_view path) { return glob_match("*.dist-info/" + name, path); });
  return found.empty() ? "" : found.begin()->second;
}

/// Without those of extras, which pip would start up only to ignore.
Strings requirements_of(const fs::path& wheel) {
  static const Regex for_extra(R"(;(.* and )?\s*extra\s*==\s*\S+\s*$)");
  Strings requirements = wheel::Headers(dist_info_file(wheel, "METADATA"), wheel).values("Requires-Dist");
  std::erase_if(requirements, [](const std::string& text) { return for_extra.search(text).has_value(); });
  return requirements;
}

/// pip installs the wheel apart, since it will not add to a folder's namespace packages. It then joins the others, as
/// its RPATH entries expect.
void install_wheel(Workspace& workspace, ScriptRun launch, const fs::path& wheel, const fs::path& site) {
  // pip refuses a name with a variant's label.
  spec::WheelName name = spec::parse_wheel_name(wheel.filename().string());
  name.variant.clear();
  const MountedFolder folder = workspace.mounted_folder(workspace.new_folder("wheel"), "wheel", Access::read_only);
  wheel::link_library(wheel, folder.folder / name.file_name());
  const MountedFolder target = workspace.new_mounted_folder("installed");
  launch.title = "installing " + wheel.filename().string();
  launch.mounts.insert(launch.mounts.end(), {folder.mount(), target.mount()});
  launch.script = {
      .text = R"("$PYTHON" -m pip install --isolated --disable-pip-version-check --no-index --no-deps --no-compile )" +
              shell_join({"--target", target.seen_as, folder.seen_as / name.file_name()})};
  workspace.run(launch);
  wheel::use_python_on_path(target.folder / "bin");
  copy_tree(target.folder, site, {.hard_links = true});
}

void run_script(Workspace& workspace, ScriptRun launch, std::string_view title, recipe::Script script) {
  launch.title = fmt::format("{} of the wheel of {}", title, launch.variables.at("PKG_NAME"));
  launch.script = std::move(script);
  workspace.run(launch);
}

/// Returns the imports that were skipped.
Strings run_imports(Workspace& workspace, ScriptRun launch, const std::optional<Strings>& modules) {
  if (modules && modules->empty()) return {};
  const MountedFolder notes = workspace.new_mounted_folder("imports");
  launch.mounts.push_back(notes.mount());
  launch.variables["PKGBUILD_SKIPPED_IMPORTS"] = notes.seen_as / "skipped";
  const std::string command = R"(exec "$PYTHON" -B "$PKGBUILD_WHEEL_TOOLS/wheel_imports.py" "$PKG_NAME" )";
  run_script(workspace, launch, "the import test", {.text = command + shell_join(modules.value_or(Strings()))});
  return lines(read_file(notes.folder / "skipped"));
}

}  // namespace

ScriptRun launch_with_wheel(Workspace& workspace, Installation installation) {
  const spec::WheelName name = spec::parse_wheel_name(installation.wheel.filename().string());
  Python& python = installation.python;
  if (python.in_image.empty()) installation.conda_requirements.emplace_back("pip");
  python.records = workspace.solve("wheel test", installation.conda_requirements);
  python.use = Workspace::Use::test;

  const MountedFolder site = workspace.mounted_folder(workspace.new_folder("site"), "site", Access::read_only);
  append(installation.pip_requirements, requirements_of(installation.wheel));
  Python of_pip = python;
  if (workspace.is_for_windows()) {
    const Strings native = workspace::native_python(*std::ranges::find(python.records, "python", &spec::Record::name));
    of_pip = {.records = workspace.solve("pip's", native, Workspace::Side::build),
              .use = Workspace::Use::test,
              .machine = std::string(workspace::windows_machine)};
  }
  workspace::Pip pip(workspace, of_pip, name.name, installation.siblings);
  pip.install(pip.resolve(installation.pip_requirements), site.folder);

  const Prefix prefix = workspace.install(python.records, python.use);
  ScriptRun launch = test_run(workspace, prefix, {.name = name.name, .version = name.version});
  use_site(workspace, launch, site, python.in_image);
  install_wheel(workspace, launch, installation.wheel, site.folder);

  if (const fs::path libraries = installation.wheel.parent_path() / system_libraries_folder; fs::exists(libraries)) {
    const MountedFolder system = workspace.mounted_folder(libraries, system_libraries_folder, Access::read_only);
    launch.mounts.push_back(system.mount());
    launch.changes.push_back({.name = "LD_LIBRARY_PATH", .value = system.seen_as});
    // Windows looks beside python.exe.
    if (workspace.is_for_windows()) copy_tree(libraries, prefix.folder);
  }
  if (needs_driver(dist_info_file(installation.wheel, "pkgbuild/audit.json"))) lend_driver_stub(workspace, launch);
  return launch;
}

Strings test_wheel(Workspace& workspace, Installation installation, const recipe::Output& output, bool network) {
  const fs::path wheel = installation.wheel;
  const recipe::WheelSettings settings = wheel_settings(output);
  append(installation.pip_requirements, settings.test_requires);
  ScriptRun launch = launch_with_wheel(workspace, installation);
  launch.network = network;
  launch.variables.merge(passed_variables(workspace, output.step));
  Strings skipped = run_imports(workspace, launch, settings.test_imports);

  const MountedFolder folder = workspace.new_mounted_folder("test");
  if (const fs::path files = wheel.parent_path() / test_files_folder; fs::exists(files))
    copy_tree(files, folder.folder);
  launch.mounts.push_back(folder.mount());
  launch.folder = folder.seen_as;
  if (!settings.test_command.empty()) {
    run_script(workspace, launch, "the test command", {.text = settings.test_command, .where = output.where});
  }
  if (settings.gpu_test_command.empty()) return skipped;
  if (launch.gpus) {
    run_script(workspace, launch, "the GPU test command", {.text = settings.gpu_test_command, .where = output.where});
  } else {
    skipped.push_back(fmt::format("a test of the wheel of {} needs a GPU; build it with --gpus", output.name));
  }
  return skipped;
}

Strings test_wheel_file(Workspace& workspace, const fs::path& file) {
  static const Regex cpython(R"(cp3(\d+))");
  const spec::WheelName name = spec::parse_wheel_name(file.filename().string());
  Strings specs = {"python"};
  if (const auto match = cpython.full_match(name.python)) specs.push_back(fmt::format("python 3.{}.*", (*match)[1]));
  if (name.abi.ends_with('t')) specs.push_back("python_abi * *_" + name.abi);
  return run_imports(workspace, launch_with_wheel(workspace, {.wheel = file, .conda_requirements = specs}),
                     std::nullopt);
}

}  // namespace pkgbuild::tester
