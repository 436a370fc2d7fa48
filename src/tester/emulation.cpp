#include "emulation.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"

namespace pkgbuild::tester {
namespace {

/// The loader, glibc and the other libraries that any Linux system has.
MountedFolder emulated_root(Workspace& workspace) {
  const std::string sysroot = "sysroot_" + workspace.platforms().host.subdir;
  env::Records records = workspace.solve(
      "emulated system's", {fmt::format("{} {}.*", sysroot, workspace::emulated_glibc), "libstdcxx", "libzlib"});
  std::erase_if(records, [&](const spec::Record& record) {
    return !contains({sysroot, "libgcc", "libstdcxx", "libzlib"}, record.name);
  });
  const MountedFolder root = workspace.new_mounted_folder("emulated-root");
  const auto is_no_library = [](const fs::path& path) { return !path.string().contains(".so"); };
  for (const fs::path& package : workspace.repository().fetch(records)) {
    for (const fs::path& folder : {package / "lib", package / workspace.platforms().host.triple() / "sysroot/lib64"}) {
      if (fs::exists(folder))
        copy_tree(folder, root.folder / "lib64", {.hard_links = workspace.runner().isolated(), .skip = is_no_library});
    }
  }
  fs::create_directory_symlink("lib64", root.folder / "lib");
  return {root.folder, root.seen_as, runner::Mount::Access::read_only};
}

}  // namespace

std::string start_emulation(Workspace& workspace) {
  if (!workspace.is_cross() || workspace.is_for_windows()) return {};
  const spec::Platform host = workspace.platforms().host;
  const Environment& caller = workspace.settings().environment;
  const std::string name = "qemu-" + host.architecture();
  const auto on_path = [&](const std::string& program) { return find_program(program, value_or(caller, "PATH")); };
  const fs::path qemu = value_or(
      caller, "PKGBUILD_QEMU", on_path(name + "-static").or_else([&] { return on_path(name); }).value_or("").string());
  if (!fs::is_regular_file(qemu))
    return fmt::format("there is no QEMU to run programs for {}; install qemu-user-static", host.subdir);

  const MountedFolder root = emulated_root(workspace);
  const ScriptRun trial{.title = "trying QEMU",
                        .script = {.text = shell_quote((root.seen_as / "lib64/libc.so.6").string())},
                        .prefixes = {{workspace.new_mounted_folder("empty"), {}, {}, Prefix::Programs::emulated}}};
  // Before Linux 6.7 only the machine's own registration can serve.
  for (const fs::path& registered : {fs::absolute(qemu), fs::path()}) {
    workspace.emulate_with({registered, root});
    if (workspace.try_run(trial).status == 0) return {};
  }
  return fmt::format(
      "{} cannot be started for them, which takes Linux 6.7 and user namespaces, or its entry in this "
      "machine's binfmt_misc",
      qemu.string());
}

}  // namespace pkgbuild::tester
