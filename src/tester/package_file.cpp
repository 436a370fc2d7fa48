#include "package_file.hpp"

#include "conda.hpp"
#include "emulation.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "spec/slice_name.hpp"
#include "toolkit/cross.hpp"
#include "wheel.hpp"

namespace pkgbuild::tester {
namespace {

using workspace::WorkspaceRequest;

/// The toolkit that a package was built with: from its lock, or for another tool's package, from its dependencies.
WorkspaceRequest request_of_package(const fs::path& file, const std::vector<fs::path>& config_folders,
                                    const std::string& platform) {
  const std::string lock_path = "info/pkgbuild/lock.json";
  const StringMap info = archive::read_info(file, {"info/index.json", lock_path});
  const Json index = Json::parse(value_or(info, "info/index.json", "{}"), file.string());
  const std::string subdir = index["subdir"].string_or("noarch");
  if (subdir != "noarch" && subdir != platform && !toolkit::can_cross_compile({{platform}, {subdir}})) {
    throw InputError({.file = file}, fmt::format("is for {}, and this machine is {}", subdir, platform));
  }
  WorkspaceRequest request{.needs_toolkit = false,
                           .host_platform = subdir == "noarch" ? "" : subdir,
                           .requirements = index["depends"].strings(),
                           .for_tests = true};
  static const Regex cuda_floor(R"(^(?:cuda-version|cudatoolkit|__cuda) *[>=]*(\d+(?:\.\d+)?))");
  for (const std::string& depend : index["depends"].strings()) {
    if (const auto found = cuda_floor.search(depend))
      request.cuda_version = std::max(request.cuda_version, (*found)[1]);
  }
  const Json target = Json::parse(value_or(info, lock_path, "{}"), file.string())["target"];
  for (const variant::Toolchain& toolchain : variant::list_toolchains(config_folders)) {
    if (Json(variant::backend_name(toolchain.backend)) != target["backend"] ||
        Json(toolchain.version) != target["version"])
      continue;
    request.target = {.toolchain = toolchain, .architectures = target["architectures"].strings()};
    // ROCm's libraries come from the system, so here from the image. CUDA's come from conda.
    request.needs_toolkit = toolchain.backend == variant::Backend::rocm;
  }
  return request;
}

/// The toolkit that the wheel's local version names.
WorkspaceRequest request_of_wheel(const fs::path& file, const std::vector<fs::path>& config_folders,
                                  const spec::Platform& platform) {
  const spec::WheelName name = spec::parse_wheel_name(file.filename().string());
  const Regex native_tag(fmt::format(R"(any|(many)?linux.*_{})", platform.architecture()));
  spec::Platform host = name.platform.ends_with("_aarch64") ? spec::Platform{"linux-aarch64"} : platform;
  if (name.platform == workspace::windows_machine) host = {"win-64"};
  if (!native_tag.full_match(name.platform) && !toolkit::can_cross_compile({platform, host})) {
    throw InputError({.file = file}, fmt::format("is for {}, and this machine is {}", name.platform, platform.subdir));
  }
  const std::string version =
      spec::parse_wheel_name(spec::whole_file_name(name.file_name()).value_or(name.file_name())).version;
  WorkspaceRequest request{.host_platform = host.subdir, .for_tests = true};
  for (const variant::Toolchain& toolchain : variant::list_toolchains(config_folders)) {
    if (!(version + ".").contains("+" + variant::local_version(toolchain) + ".")) continue;
    request.target = {.toolchain = toolchain};
    request.needs_toolkit = toolchain.backend == variant::Backend::rocm;
  }
  return request;
}

}  // namespace

Report test_file(workspace::Context& context, const fs::path& file, const std::vector<fs::path>& config_folders) {
  if (!fs::is_regular_file(file)) throw InputError({.file = file}, "no such file");
  const auto format = archive::package_format(file);
  if (!format) throw InputError({.file = file}, "is not a .tar.bz2, .conda or .whl package");
  const std::string& platform = context.settings().build_platform;
  workspace::Log log(context.reporter());
  if (format == archive::Format::wheel) {
    Workspace workspace(context, request_of_wheel(file, config_folders, {platform}), log);
    if (const std::string obstacle = start_emulation(workspace); !obstacle.empty()) return {.skipped = {obstacle}};
    Strings skipped = test_wheel_file(workspace, fs::absolute(file));
    skipped.emplace_back("only imports were tested: a wheel does not carry its test commands");
    return {.run = 1, .skipped = skipped};
  }
  Workspace workspace(context, request_of_package(file, config_folders, platform), log);
  if (const std::string obstacle = start_emulation(workspace); !obstacle.empty()) return {.skipped = {obstacle}};
  return test_conda_package(workspace, fs::absolute(file), {});
}

}  // namespace pkgbuild::tester
