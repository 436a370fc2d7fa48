#include "test_run.hpp"

#include "toolkit/layout.hpp"
#include "workspace/variables.hpp"

namespace pkgbuild::tester {
namespace {

bool has_nvidia_driver() {
  return std::ranges::any_of(
      Strings{"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib64", "/usr/lib"},
      [](const fs::path& folder) { return fs::exists(folder / "libcuda.so.1"); });
}

/// The stub of a toolkit that comes from conda, in the package cache.
std::optional<fs::path> conda_stub(Workspace& workspace, const std::string& version) {
  const std::string name = fmt::format("cuda-driver-dev_{}", workspace.platforms().host.subdir);
  const env::Records records = workspace.solve("driver stub's", {name, fmt::format("cuda-version {}.*", version)});
  const spec::Record& stubs = *std::ranges::find(records, name, &spec::Record::name);
  const fs::path folder = workspace.repository().fetch({&stubs, 1}).front();
  for (const std::string& file : list_files(folder)) {
    if (file.ends_with("stubs/libcuda.so")) return fs::canonical(folder / file);
  }
  return std::nullopt;
}

}  // namespace

ScriptRun test_run(const Workspace& workspace, const Prefix& prefix, const spec::Record& package) {
  return {.prefixes = {prefix},
          .variables = prefix_variables(prefix, package, workspace.platforms()),
          .final_variables = workspace.settings().variables,
          .network = workspace.settings().network,
          .gpus = workspace.has_gpus()};
}

bool needs_driver(std::string_view audit_report) {
  return audit_report.contains("libcuda.so.1") || audit_report.contains("nvcuda.dll");
}

void lend_driver_stub(Workspace& workspace, ScriptRun& launch) {
  const auto& target = workspace.target();
  if (launch.gpus || !target || target->toolchain.backend != variant::Backend::cuda) return;
  if (workspace.runner().system().image.empty() && !workspace.is_cross() && has_nvidia_driver()) return;
  if (workspace.is_for_windows()) {
    const fs::path stub = workspace.supplied_toolkit()->home() / "lib/stubs/nvcuda.dll";
    if (fs::exists(stub)) copy_entry(stub, launch.prefixes.back().folder / stub.filename());
    return;
  }
  const MountedFolder stubs = workspace.new_mounted_folder("driver-stub");
  if (const auto& supplied = workspace.supplied_toolkit()) {
    const fs::path of_host =
        fmt::format("targets/{}-linux", toolkit::machine_name(*target, workspace.platforms().host));
    const fs::path stub = supplied->home() / of_host / "lib/stubs/libcuda.so";
    if (!fs::exists(stub)) return;
    copy_entry(fs::canonical(stub), stubs.folder / "libcuda.so.1");
  } else if (!is_solved(target->toolchain)) {
    if (workspace.toolkit().driver_stub.empty()) return;
    fs::create_symlink(workspace.toolkit().driver_stub, stubs.folder / "libcuda.so.1");
  } else {
    const auto stub = conda_stub(workspace, target->toolchain.version);
    if (!stub) return;
    copy_entry(*stub, stubs.folder / "libcuda.so.1");
  }
  launch.mounts.push_back(stubs.mount());
  launch.changes.push_back({workspace::VariableChange::Kind::append, "LD_LIBRARY_PATH", stubs.seen_as});
  workspace.log().info("  no NVIDIA driver here: the tests get the toolkit's stub as libcuda.so.1");
}

}  // namespace pkgbuild::tester
