#include "workspace.hpp"

#include "cache/host_scratch.hpp"
#include "compilers.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/variant/toolchain_architecture.hpp"
#include "spec/slice_name.hpp"
#include "spec/virtual_gpu.hpp"
#include "toolkit/layout.hpp"

namespace pkgbuild::workspace {
namespace {

const runner::Runner& runner_for(Context& context, const WorkspaceRequest& request) {
  if (request.runner != nullptr) return *request.runner;
  Settings settings = context.settings();
  if (spec::Platform{request.host_platform}.is_windows()) {
    settings.runner = "docker";
    if (settings.image.empty()) settings.image = value_or(settings.environment, "PKGBUILD_WINE_IMAGE", "pkgbuild-wine");
    return Context(context, settings, context.reporter()).runner(std::nullopt);
  }
  if (!request.for_tests || request.host_platform.empty() || request.host_platform == settings.build_platform)
    return context.runner(request.needs_toolkit ? request.target : std::nullopt);
  // A container may not register QEMU for itself.
  settings.image.clear();
  if (settings.runner == "docker") settings.runner = "auto";
  return Context(context, settings, context.reporter()).runner(std::nullopt);
}

}  // namespace

Workspace::Workspace(Context& context, WorkspaceRequest request, Log& log)
    : context_(context),
      request_(std::move(request)),
      log_(log),
      runner_(runner_for(context, request_)),
      repository_(context.repository(request_.channels, platforms().host.subdir)) {
  if (!target() || target()->toolchain.backend != variant::Backend::cuda) return;
  variant::Toolchain& toolchain = request_.target->toolchain;
  const std::string cross_nvcc = fmt::format("cuda-nvcc_{} {}.*", platforms().host.subdir, toolchain.version);
  if (is_for_windows()) {
    if (toolchain.source != variant::ToolkitSource::packages) toolchain.location.clear();
    toolchain.source = variant::ToolkitSource::wheels;
    toolchain.from_image = false;
  }
  if (is_cross() && is_solved(toolchain) &&
      context.repository(request_.channels, platforms().build.subdir).matching(cross_nvcc).empty()) {
    log.detail(fmt::format("the channels have no {}, so the toolkit comes from NVIDIA's wheels", cross_nvcc));
    toolchain.source = variant::ToolkitSource::wheels;
  }
  const bool is_needed = request_.needs_toolkit || toolchain.source == variant::ToolkitSource::wheels;
  if (!is_solved(toolchain) && !toolchain.from_image && is_needed) supply_components({});
}

void Workspace::supply_components(const Strings& names) {
  WorkspaceRequest wider = request_;
  append(wider.target.value().toolchain.components, names);
  supplied_ = supply_toolkit(context_, wider, *this);
  request_.target = wider.target;
  toolkit_.reset();
  for (const spec::Record& record : supplied_->stand_ins) offer(record);
}

const fs::path& Workspace::folder() const {
  if (folder_) return folder_->path();
  const fs::path scratch = cache::scratch_folder(settings().cache);
  if (runner_.isolated() || request_.identity.empty() || request_.for_tests) return folder_.emplace(scratch).path();
  // Without isolation scripts see this path, and it is in the compiler cache's keys.
  folder_.emplace(cache::host_scratch(settings().cache), digest(request_.identity).substr(0, 8));
  return folder_->path();
}

MountedFolder Workspace::notes() const {
  fs::create_directory(folder() / "launcher");
  return mounted_folder(folder() / "launcher", "launcher", runner::Mount::Access::read_write);
}

spec::Platforms Workspace::platforms() const {
  const std::string& build = settings().build_platform;
  return {.build = {build}, .host = {request_.host_platform.empty() ? build : request_.host_platform}};
}

const toolkit::Installed& Workspace::toolkit() {
  if (toolkit_) return *toolkit_;
  if (supplied_) {
    toolkit_copy_ = mounted_folder(new_folder("cuda"), "cuda", runner::Mount::Access::read_only);
    copy_tree(supplied_->home(), toolkit_copy_->folder, {.hard_links = runner_.isolated()});
    wrap_compilers(*toolkit_copy_);
    return toolkit_.emplace(toolkit::Installed{.home = toolkit_copy_->seen_as});
  }
  const bool is_in_runner =
      request_.needs_toolkit && target() && target()->toolchain.from_image && !(request_.for_tests && is_cross());
  return toolkit_.emplace(is_in_runner ? toolkit::probe_once(runner_, target()->toolchain, settings().cache)
                                       : toolkit::Installed());
}

void Workspace::use_toolkit(ScriptRun& launch) {
  if (toolkit().home.empty()) return;
  if (toolkit_copy_) launch.mounts.push_back(toolkit_copy_->mount());
  if (uses_msvc()) return;
  launch.preamble +=
      fmt::format("pkgbuild_home={} pkgbuild_backend={} pkgbuild_machine={}\n{}", shell_quote(toolkit().home.string()),
                  backend_name(target()->toolchain.backend), toolkit::machine_name(*target(), platforms().host),
                  read_file(data_folder() / "share/toolkit/activate.sh"));
}

fs::path Workspace::new_folder(std::string_view name) {
  fs::path made = folder() / fmt::format("{}-{}", ++folders_made_, name);
  fs::create_directory(made);
  return made;
}

MountedFolder Workspace::new_mounted_folder(std::string_view name) {
  return mounted_folder(new_folder(name), name, runner::Mount::Access::read_write);
}

MountedFolder Workspace::mounted_folder(const fs::path& folder, std::string_view name,
                                        runner::Mount::Access access) const {
  return {.folder = folder, .seen_as = runner_.path_for(folder, fs::path("/pkgbuild") / name), .access = access};
}

void Workspace::offer(const spec::Record& record) {
  offered_.insert_or_assign({record.subdir, record.stem()}, record);
}

spec::Record Workspace::offer_file(const fs::path& file) {
  const std::string index = value_or(archive::read_info(file, {"info/index.json"}), "info/index.json");
  if (index.empty()) throw InputError({.file = file}, "is not a conda package: it has no info/index.json");
  spec::Record record = env::local_record(Json::parse(index, file.string()), file);
  offer(record);
  return record;
}

const spec::Record* Workspace::offered(const spec::Record& record) const {
  const auto found = offered_.find({record.subdir, record.stem()});
  return found == offered_.end() ? nullptr : &found->second;
}

spec::Record Workspace::find_local(const spec::Record& locked) {
  if (const spec::Record* record = offered(locked)) return *record;
  for (spec::Record& record : env::local_records(settings().output_folder, locked.subdir)) {
    if (record.stem() == locked.stem()) return std::move(record);
  }
  throw InputError(fmt::format("the build used {} from a folder, and {} does not have it", locked.stem(),
                               shown_path(settings().output_folder)),
                   "name the folder that has it with --output-folder");
}

StringMap Workspace::virtual_packages(Side side) const {
  const bool is_cuda = target() && target()->toolchain.backend == variant::Backend::cuda;
  StringMap versions{{"__cuda", target() ? "" : request_.cuda_version}, {"__glibc", runner_.system().glibc}};
  if (is_cross() && side == Side::host) versions["__glibc"] = is_for_windows() ? "" : emulated_glibc;
  if (is_for_windows() && side == Side::host) versions["__win"] = "10";
  if (is_cuda) versions["__cuda"] = target()->toolchain.version;
  // The newest GPU that is built for meets the most lower bounds.
  int capability = 0;
  for (const std::string& name : is_cuda ? target()->architectures : Strings())
    capability = std::max(capability, variant::cuda_architecture(name).value_or(variant::CudaArchitecture{}).number);
  versions["__cuda_arch"] = capability == 0 ? "" : fmt::format("{}.{}", capability / 10, capability % 10);
  for (auto& [name, version] : versions) {
    version = value_or(settings().environment, "CONDA_OVERRIDE_" + upper(name.substr(2)), version);
  }
  if (versions["__cuda"].empty()) versions["__cuda_arch"].clear();
  versions.emplace(spec::builder_virtual_package, "1");
  spec::suit_gpu_to(tested_, versions);
  return versions;
}

env::Records Workspace::solve(std::string purpose, Strings specs, Side side) {
  if (specs.empty()) return {};
  const std::string platform = side == Side::build ? platforms().build.subdir : platforms().host.subdir;
  const auto [known, is_new] = in_output_folders_.try_emplace(platform);
  env::Records& in_folders = known->second;
  if (is_new) {
    in_folders = env::local_records(settings().output_folder, platform);
    for (const fs::path& folder : settings().upstream_folders) {
      for (spec::Record& record : env::local_records(folder, platform)) {
        std::erase_if(in_folders, [&](const spec::Record& other) { return other.stem() == record.stem(); });
        in_folders.push_back(std::move(record));
      }
    }
  }
  env::SolveRequest request{
      .purpose = std::move(purpose), .specs = std::move(specs), .virtual_packages = virtual_packages(side)};
  for (const auto& [place, record] : offered_) {
    if (record.subdir == platform || record.subdir == "noarch") request.local.push_back(record);
  }
  for (const spec::Record& record : in_folders) {
    if (offered(record) == nullptr) request.local.push_back(record);
  }
  return context_.repository(request_.channels, platform).solve(request);
}

}  // namespace pkgbuild::workspace
