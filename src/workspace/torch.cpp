#include "torch.hpp"

#include <algorithm>

#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::workspace {
namespace {

Json inspect(Workspace& workspace, ScriptRun launch) {
  const MountedFolder answer = workspace.new_mounted_folder("answer");
  launch.title = "looking for torch";
  launch.mounts.push_back(answer.mount());
  launch.script = {.text = R"("$PYTHON" -B "$PKGBUILD_WHEEL_TOOLS/inspect_torch.py" )" +
                           shell_quote((answer.seen_as / "torch.json").string())};
  workspace.run(launch);
  return Json::load(answer.folder / "torch.json");
}

/// Any torch will do for the CPU.
void check_toolkit(const Json& torch, const variant::Toolchain& wanted) {
  if (wanted.backend == variant::Backend::cpu) return;
  const bool is_hip = torch["hip"].is_string();
  const auto release = variant::parse_release(torch[is_hip ? "hip" : "cuda"].string_or(""));
  const variant::Backend backend = is_hip ? variant::Backend::rocm : variant::Backend::cuda;
  if (release && backend == wanted.backend && release->major == variant::parse_release(compiler_version(wanted))->major)
    return;
  const std::string found = release ? variant::label({.backend = backend, .version = to_string(*release)}) : "the CPU";
  throw Failure(fmt::format("torch {} was built for {}, and this build is for {}", torch["version"].string(), found,
                            variant::label(wanted)),
                fmt::format("choose another --torch, or give the --index-url of torch's {} builds",
                            variant::local_version(wanted)));
}

/// torch's headers include those of cuBLAS and others, which came with it. The toolkit's own are searched first.
Strings nvidia_include_folders(const MountedFolder& site) {
  Strings folders;
  std::error_code missing;
  for (const fs::path& package : fs::directory_iterator(site.folder / "nvidia", missing)) {
    if (fs::exists(package / "include")) folders.push_back(site.seen_as / "nvidia" / package.filename() / "include");
  }
  std::ranges::sort(folders);
  return folders;
}

}  // namespace

std::optional<Torch> adopt_torch(Workspace& workspace, ScriptRun& launch, const MountedFolder& site) {
  const Json torch = inspect(workspace, launch);
  if (torch.is_null()) return std::nullopt;
  if (workspace.target()) check_toolkit(torch, workspace.target()->toolchain);

  for (const char* name : {"CXXFLAGS", "CUDAFLAGS", "HIPFLAGS"}) {
    const std::string flag = fmt::format("-D_GLIBCXX_USE_CXX11_ABI={:d}", torch["cxx11_abi"].boolean());
    launch.changes.push_back({VariableChange::Kind::append, name, flag, ' '});
  }
  for (const std::string& folder : nvidia_include_folders(site))
    launch.changes.push_back({VariableChange::Kind::append, "CPLUS_INCLUDE_PATH", folder});
  return Torch{.version = torch["version"].string(), .libraries = torch["libraries"].strings()};
}

}  // namespace pkgbuild::workspace
