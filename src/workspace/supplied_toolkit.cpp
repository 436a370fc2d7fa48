#include "supplied_toolkit.hpp"

#include "pip.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/pack/conda.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "toolkit/archives.hpp"
#include "toolkit/packages.hpp"
#include "toolkit/stand_ins.hpp"
#include "windows.hpp"
#include "windows/cuda.hpp"

namespace pkgbuild::workspace {
namespace {

using toolkit::Half;
using variant::ToolkitSource;

/// Of NVIDIA's project cuda-toolkit: the one that was chosen before, or else any update of the release.
std::string wheels_version(const WorkspaceRequest& request) {
  for (const std::string& file : request.toolkit_parts | std::views::keys) {
    const auto wheel = spec::try_parse_wheel_name(file);
    if (wheel && wheel->name == "cuda_toolkit") return wheel->version;
  }
  return request.target.value().toolchain.version + ".*";
}

class ToolkitAssembler {
 public:
  ToolkitAssembler(Context& context, const WorkspaceRequest& request, const Workspace& workspace)
      : context_(context),
        target_(request.target.value()),
        toolchain_(target_.toolchain),
        platforms_(workspace.platforms()),
        components_(toolkit::select_components(toolchain_, request.requirements)),
        channels_(request.channels),
        wheels_version_(wheels_version(request)),
        helper_(context, {.channels = request.channels, .runner = &workspace.runner()}, workspace.log()) {}

  SuppliedToolkit obtain() {
    if (toolchain_.source == ToolkitSource::folder) choose_folder();
    if (toolchain_.source == ToolkitSource::archives) choose_archives();
    if (toolchain_.source == ToolkitSource::wheels) choose_wheels();
    if (toolchain_.source == ToolkitSource::packages) {
      choose_packages(Half::programs);
      choose_packages(Half::libraries);
    }
    cache::Key key("toolkit 1");
    key.add("release", toolchain_.version).add("machine", machine()).add("part", parts_);
    for (const char* name : {"import-libraries.sh", "layout.awk", "nvcc-step"}) {
      if (platforms_.host.is_windows()) key.add(name, digest_file(data_folder() / "share/windows" / name));
    }
    for (const toolkit::Component& component : components_) key.add("component " + component.name, component.package);
    const cache::Store store(context_.settings().cache, "toolkits");
    SuppliedToolkit supplied{store.obtain_sealed(key, [&](const fs::path& folder) { assemble(folder); }), parts_};
    const Json listed = Json::load(supplied.entry.folder / "stand-ins.json");
    for (const auto& [name, index] : listed.object())
      supplied.stand_ins.push_back(env::local_record(index, supplied.entry.folder / name));
    return supplied;
  }

 private:
  [[nodiscard]] std::string machine() const { return toolkit::machine_name(target_, platforms_.host); }

  [[nodiscard]] bool is_for_msvc() const { return platforms_.host.is_windows() && !context_.settings().msvc.empty(); }

  void choose_folder() {
    parts_["folder"] = toolkit::stamp_installed(toolchain_.location, toolchain_);
    additions_.emplace_back([this](const fs::path& home) { toolkit::copy_installed(toolchain_.location, home); });
    env::Repository& repository = context_.repository(channels_, platforms_.host.subdir);
    add_packages(repository, toolkit::select_lacking_packages(repository, toolchain_, components_),
                 toolkit::complete_installed);
  }

  void choose_archives() {
    const Settings& settings = context_.settings();
    const toolkit::ArchiveSource source(toolchain_, settings.cache, settings.network_settings, helper_.log());
    for (const toolkit::Archive& each :
         source.select(components_, toolkit::machine_name(target_, platforms_.build), machine())) {
      parts_[each.url.substr(each.url.rfind('/') + 1)] = each.sha256;
      additions_.emplace_back([source, each](const fs::path& home) { source.unpack(each, home); });
    }
  }

  void choose_packages(Half half) {
    const std::string& platform = (half == Half::programs ? platforms_.build : platforms_.host).subdir;
    env::Repository& repository = toolchain_.location.empty()
                                      ? context_.repository(channels_, platform)
                                      : context_.repository(env::Channels{{toolchain_.location}, true, platform});
    add_packages(repository, toolkit::select_packages(repository, toolchain_, components_, half),
                 [half](const fs::path& package, const fs::path& home) { toolkit::add_part(package, half, home); });
  }

  void add_packages(env::Repository& repository, const env::Records& records,
                    const std::function<void(const fs::path&, const fs::path&)>& add) {
    for (const spec::Record& record : records)
      parts_[record.subdir + "/" + record.file_name] = record.sha256.empty() ? record.md5 : record.sha256;
    additions_.emplace_back([&repository, records, add](const fs::path& home) {
      for (const fs::path& package : repository.fetch(records)) add(package, home);
    });
  }

  /// Before CUDA 13 the wheels have no compiler, so that comes from the channels.
  void choose_wheels() {
    if (is_for_jetson(target_, platforms_.host.subdir)) {
      throw Failure(fmt::format("NVIDIA's wheels of {} are for Arm servers, and {} is a Jetson's GPU",
                                label(toolchain_), target_.architectures.front()),
                    "name the 'manifest' of NVIDIA's archives in your config, or a channel that has arm-variant tegra");
    }
    const bool has_compiler = variant::parse_release(toolchain_.version).value().major >= 13;
    if (has_compiler) {
      choose_wheels({"nvcc", "crt", "nvvm"}, Half::programs);
    } else {
      choose_packages(Half::programs);
    }
    Strings extras = has_compiler && !platforms_.host.is_windows() ? Strings{"culibos"} : Strings();
    for (const toolkit::Component& component : components_) extras.push_back(component.name);
    choose_wheels(extras, Half::libraries);
  }

  /// NVIDIA's project cuda-toolkit knows the versions of a release's wheels.
  void choose_wheels(const Strings& extras, Half half) {
    Python python{.records = helper_.solve("pip's", {"python 3.12.*", "pip"}), .use = Workspace::Use::test};
    if (half == Half::libraries && platforms_.host != platforms_.build) python.machine = platforms_.host.architecture();
    const bool is_windows = is_for_msvc() || (half == Half::libraries && platforms_.host.is_windows());
    if (is_windows) python.machine = windows_machine;
    const auto pip = std::make_shared<Pip>(helper_, python, "cuda-toolkit");
    const std::vector<PipPackage> packages =
        pip->resolve({fmt::format("cuda-toolkit[{}]=={}", join(extras, ","), wheels_version_)});
    for (const PipPackage& package : packages) {
      parts_[package.file_name] = package.sha256;
      if (half == Half::libraries) library_wheels_.push_back(package.file_name);
    }
    additions_.emplace_back([this, pip, packages, half, is_windows](const fs::path& home) {
      const fs::path site = helper_.new_folder("toolkit-wheels");
      pip->install(packages, site);
      for (const fs::path& part : fs::directory_iterator(site / "nvidia")) {
        if (!is_windows) toolkit::add_part(part, half, home);
        if (is_windows && fs::is_directory(part))
          (is_for_msvc() ? windows::add_for_msvc : windows::add_for_mingw)(part, home);
      }
    });
  }

  void assemble(const fs::path& folder) {
    helper_.reporter().info(fmt::format("Getting {} from its {}", label(toolchain_), source_name(toolchain_.source)));
    const MountedFolder home = helper_.mounted_folder(folder / "cuda", "cuda", runner::Mount::Access::read_write);
    for (const auto& add : additions_) add(home.folder);
    if (!is_for_msvc()) {
      if (toolchain_.source != ToolkitSource::folder) toolkit::finish_layout(home.folder, toolchain_, machine());
      toolkit::check_supplied_nvcc(helper_.runner(), toolchain_, home.mount(), helper_.new_folder("probe"));
    }
    Json listed = Json::Object{};
    if (toolchain_.source == ToolkitSource::wheels) {
      if (!platforms_.host.is_windows()) {
        make_driver_stub(home);
      } else if (!is_for_msvc()) {
        windows::adapt_to_mingw(home.folder);
        run_with_mingw(helper_, "making CUDA's import libraries", {"import-libraries.sh", home.seen_as}, home);
      }
      for (const toolkit::StandIn& each :
           describe_stand_ins(toolchain_, components_, library_wheels_, platforms_.host)) {
        const fs::path root = helper_.new_folder("stand-in");
        const fs::path file = folder / (each.record.stem() + ".conda");
        lay_out_stand_in(each, home.folder, root);
        pack::write_conda_package(root, file, {.timestamp = earliest_zip_time, .level = 1});
        listed.set(file.filename().string(), Json(to_json(each.record)).set("sha256", digest_file(file)));
      }
    }
    write_file(folder / "stand-ins.json", listed.dump());
  }

  void make_driver_stub(const MountedFolder& home) {
    const std::string& subdir = platforms_.host.subdir;
    const Strings compiler{fmt::format("gcc_impl_{} {}.*", subdir, toolchain_.host_compiler),
                           fmt::format("sysroot_{} {}.*", subdir, toolchain_.glibc)};
    const std::string arguments = shell_join({platforms_.host.triple() + "-gcc", home.seen_as});
    helper_.run({.title = "making the link stub of libcuda",
                 .script = {.text = fmt::format("set -- {}\n{}", arguments,
                                                read_file(data_folder() / "share/toolkit/driver-stub.sh"))},
                 .prefixes = {helper_.install(helper_.solve("stub's", compiler), Workspace::Use::test)},
                 .mounts = {home.mount()}});
  }

  static constexpr UnixTime earliest_zip_time = 315'619'200;

  Context& context_;
  const variant::Target& target_;
  const variant::Toolchain& toolchain_;
  spec::Platforms platforms_;
  std::vector<toolkit::Component> components_;
  Strings channels_;
  std::string wheels_version_;
  /// For the build platform, and without a toolkit.
  Workspace helper_;
  StringMap parts_;
  Strings library_wheels_;
  /// Each downloads some of the parts and adds them to a folder.
  std::vector<std::function<void(const fs::path&)>> additions_;
};

}  // namespace

SuppliedToolkit supply_toolkit(Context& context, const WorkspaceRequest& request, const Workspace& workspace) {
  return ToolkitAssembler(context, request, workspace).obtain();
}

void warn_of_unpublished(Workspace& workspace, const spec::Record& package) {
  if (!workspace.supplied_toolkit()) return;
  Strings unmet = package.depends;
  std::erase_if(unmet, [&](const std::string& text) {
    return !std::ranges::contains(workspace.supplied_toolkit()->stand_ins, spec::name_of(text), &spec::Record::name) ||
           !workspace.repository().matching(text).empty();
  });
  if (unmet.empty()) return;
  workspace.log().warning(
      {},
      fmt::format("the channels have no {} for {}. {} is built and tested with NVIDIA's wheels instead, and its users "
                  "need a channel that has those packages, such as NVIDIA's own",
                  join(unmet, " or "), workspace.platforms().host.subdir, package.name));
}

}  // namespace pkgbuild::workspace
