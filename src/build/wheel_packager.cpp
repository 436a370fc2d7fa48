#include "audit/torch_abi.hpp"
#include "channel/declaration.hpp"
#include "lock_file.hpp"
#include "packager.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/binary/elf.hpp"
#include "pkgbuild/recipe/python_project.hpp"
#include "pkgbuild/recipe/wheel_settings.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/wheel/audit.hpp"
#include "pkgbuild/wheel/label.hpp"
#include "pkgbuild/wheel/policy.hpp"
#include "pkgbuild/wheel/repair.hpp"
#include "pkgbuild/wheel/write.hpp"
#include "provenance.hpp"
#include "sbom/cyclonedx.hpp"
#include "tester/wheel.hpp"
#include "toolkit/layout.hpp"
#include "wheel/dlls.hpp"
#include "wheel_tests.hpp"
#include "wheel_version.hpp"

namespace pkgbuild::build {
namespace {

class WheelWriter {
 public:
  explicit WheelWriter(const PackRequest& request)
      : request_(request),
        workspace_(request.context.workspace),
        step_(request.step),
        spec_(request.context.spec),
        job_(spec_.job),
        output_(job_.outputs.at(request.output)),
        settings_(merged_settings(output_, spec_.packing.wheel)) {}

  Packed write(const fs::path& folder) {
    std::optional<wheel::Unpacked> unpacked = lay_out();
    if (!unpacked) return {};
    workspace_.log().progress("repairing the wheel", 0, 0);
    const wheel::Repaired repaired = wheel::repair(*unpacked, repair_options(), workspace_.log());
    for (const auto& [name, path] : repaired.bundled) workspace_.log().info(fmt::format("  bundled {}", name));
    if (is_stable_) widen_requirements(*unpacked);
    relabel(*unpacked, repaired);

    audit::BuildSubject subject = request_.subject;
    subject.system_libraries = repaired.from_system;
    append(subject.system_libraries, repaired.from_wheels);
    audit::BuildVerdict verdict = wheel::audit_wheel(*unpacked, subject, workspace_.log());

    const spec::WheelName name = unpacked->name();
    const fs::path file = folder / name.file_name();
    workspace_.log().progress("packing " + name.file_name(), 0, 0);
    write_provenance(*unpacked, repaired);
    wheel::write(unpacked->root, file, {.timestamp = spec_.timestamp});
    keep_test_files(folder / tester::test_files_folder);
    keep_system_libraries(repaired.from_system, folder / tester::system_libraries_folder);
    return {.artifacts = {{.file = file,
                           .name = spec::normalize_project_name(name.name),
                           .version = name.version,
                           .build = fmt::format("{}-{}-{}", name.python, name.abi, name.platform),
                           .subdir = "wheels",
                           .sha256 = digest_file(file),
                           .size = fs::file_size(file),
                           .audit = verdict.report}},
            .verdict = verdict};
  }

 private:
  std::optional<wheel::Unpacked> lay_out() {
    const fs::path root = workspace_.new_folder("wheel");
    if (spec_.is_project()) {
      const fs::path built = step_.python.exchange.folder / "wheel";
      return wheel::unpack(built / Json::load(built.parent_path() / "facts.json")["wheel"].string(), root);
    }
    Strings paths;
    for (const payload::Entry& entry : request_.payload.entries) {
      paths.push_back(entry.path);
      if (entry.prefix != payload::PrefixMode::none && entry.path.contains("site-packages/") &&
          !entry.path.contains(".dist-info/") && !entry.path.ends_with(".pyc")) {
        workspace_.log().warning({},
                                 fmt::format("{} names the build's prefix, which pip does not replace", entry.path));
      }
    }
    const std::string& name = output_.renamed_from.empty() ? output_.name : output_.renamed_from;
    return wheel::collect_installed(request_.payload.root, paths, name, root);
  }

  [[nodiscard]] std::vector<fs::path> dll_folders() const {
    std::vector<fs::path> folders{step_.host.folder / "Library/bin", step_.host.folder / "Library/mingw-w64/bin",
                                  step_.tools.folder / spec_.platforms.host.triple() / "lib"};
    if (!spec_.is_project()) folders.insert(folders.begin(), request_.payload.root / "Library/bin");
    if (const auto& supplied = workspace_.supplied_toolkit()) folders.push_back(supplied->home() / "bin");
    return folders;
  }

  /// The package's own libraries, then those of the two environments.
  [[nodiscard]] std::vector<fs::path> library_folders() const {
    std::vector<fs::path> folders;
    if (!spec_.is_project()) folders.push_back(request_.payload.root / "lib");
    const spec::Platform& host = spec_.platforms.host;
    if (host.is_windows()) return dll_folders();
    const std::string of_target =
        fmt::format("targets/{}-linux/lib", toolkit::machine_name(job_.target.value_or(variant::Target()), host));
    const fs::path compiler_libraries = workspace_.is_cross() ? host.triple() + "/lib" : "lib";
    folders.insert(folders.end(), {step_.host.folder / "lib", step_.host.folder / of_target,
                                   step_.tools.folder / compiler_libraries, step_.tools.folder / of_target});
    if (const auto& supplied = workspace_.supplied_toolkit()) folders.push_back(supplied->home() / of_target);
    return folders;
  }

  /// Looks where the build itself would have: its RPATH entries may name the work folder, pip's packages or the image.
  std::optional<fs::path> find_in_runner(const std::string& name, const Strings& rpath) {
    ScriptRun launch = step_.launch;
    const MountedFolder found = workspace_.new_mounted_folder("library");
    Strings arguments = {name, found.seen_as};
    append(arguments, rpath);
    if (const fs::path& home = workspace_.toolkit().home; !home.empty())
      append(arguments, {home / "lib64", home / "lib"});
    launch.title = "looking for " + name;
    launch.mounts.push_back(found.mount());
    launch.script = {.text = R"(sh "$PKGBUILD_WHEEL_TOOLS/find-library.sh" )" + shell_join(arguments)};
    workspace_.run(launch);
    return fs::exists(found.folder / name) ? std::optional(found.folder / name) : std::nullopt;
  }

  [[nodiscard]] fs::path strip_program() const {
    const std::string search_path = step_.tools.folder / "bin";
    for (const std::string& name : {spec_.platforms.host.triple() + "-strip", std::string("strip")}) {
      if (const auto program = find_program(name, search_path)) return *program;
    }
    throw Failure("there is no program to strip the wheel with", "add binutils to the build requirements");
  }

  wheel::RepairOptions repair_options() {
    wheel::RepairOptions options{
        .search = wheel::LibrarySearch{.folders = library_folders(),
                                       .fallback = std::bind_front(&WheelWriter::find_in_runner, this),
                                       .architecture = std::string(spec_.platforms.host.architecture())},
        .bundle = settings_.bundle,
        .exclude = settings_.exclude,
        .cuda_runtime = wheel::parse_cuda_runtime(settings_.cuda_runtime),
        .manylinux = settings_.manylinux,
        .strip = settings_.strip ? strip_program() : fs::path(),
        .confine_rpaths = !spec_.is_project()};
    if (workspace_.is_for_windows()) {
      // A DLL has no RPATH that would lead to those which the build left in its work folder.
      options.search.fallback = [this](const std::string& name, const Strings&) {
        return wheel::find_dll_below({request_.context.work.folder, step_.python.site.folder}, name);
      };
      options.search.architecture = workspace::windows_machine;
    }
    for (const fs::path pattern : output_.missing_dso_allowlist) options.exclude.push_back(pattern.filename());
    if (job_.target) {
      const variant::Toolchain& toolchain = job_.target->toolchain;
      // NVIDIA's wheels of such a release are for servers, and JetPack installs the libraries.
      if (settings_.cuda_runtime.empty() && is_for_jetson(*job_.target, spec_.platforms.host.subdir))
        options.cuda_runtime = wheel::parse_cuda_runtime("system");
      append(options.exclude, toolchain.system_libraries);
      if (toolchain.backend == variant::Backend::cuda) options.cuda_version = toolchain.version;
    } else if (const spec::Record* cuda = step_.host.find("cuda-version")) {
      options.cuda_version = cuda->version;
    }
    if (const auto& torch = step_.python.torch) {
      if (!is_stable_) options.torch_version = torch->version;
      options.torch_libraries = torch->libraries;
    }
    return options;
  }

  /// The floor is the build's torch, since its headers leave no trace of an older target.
  void widen_requirements(wheel::Unpacked& unpacked) const {
    audit::require_stable_torch_abi(unpacked.root);
    if (const auto& torch = step_.python.torch)
      wheel::add_requirement(unpacked, "torch>=" + spec::public_version(torch->version));
    const spec::WheelName name = unpacked.name();
    const std::string own = recipe::python::python_release(output_.variant.at("python"));
    for (const StringMap& other : recipe::python::also_served(output_)) {
      if (other.at("python") == own || name.abi == "abi3" || name.python.contains("py3")) continue;
      throw Failure(fmt::format("stable-abi is set, but {} is not for Python {}", name.file_name(), other.at("python")),
                    "have the back end make an abi3 wheel");
    }
  }

  /// The recipe's or the plan's name and version win over what the back end wrote.
  void relabel(wheel::Unpacked& unpacked, const wheel::Repaired& repaired) const {
    if (!output_.renamed_from.empty()) unpacked.metadata.set("Name", {output_.name});
    std::string version = unpacked.name().version;
    if (spec::try_parse_python_version(output_.version) &&
        std::is_neq(spec::compare_python_versions(output_.version, spec::public_version(version)))) {
      version = output_.version;
    }
    const bool names_torch =
        step_.python.torch && !is_stable_ && (repaired.links_torch || output_.variant.contains("torch"));
    const std::string torch = names_torch ? step_.python.torch->version : "";
    unpacked.metadata.set("Version", {labelled_version(spec_, output_, version, torch)});
    Strings requirements = unpacked.metadata.values("Requires-Dist");
    for (std::string& text : requirements) text = with_upstream(text, output_.settings["upstream"].string_map());
    unpacked.metadata.set("Requires-Dist", requirements);
    wheel::save(unpacked);
  }

  void write_provenance(const wheel::Unpacked& unpacked, const wheel::Repaired& repaired) const {
    const fs::path folder = unpacked.root / unpacked.dist_info;
    const spec::Record package{.name = spec::normalize_project_name(unpacked.name().name),
                               .version = unpacked.name().version,
                               .subdir = "wheels"};
    write_file(folder / wheel_lock_file, redact(describe_lock(spec_, request_.output).dump(1)));
    write_file(folder / channel::wheel_declaration_file, declaration_of(spec_, request_.output).dump(1));
    write_file(folder / sbom::file_name, sbom_of(request_, package, unpacked.root,
                                                 repaired.bundled | std::views::values | std::ranges::to<Strings>()));
  }

  void keep_test_files(const fs::path& folder) const {
    if (settings_.test_files.empty()) return;
    const fs::path work = request_.context.work.folder / output_.step.script.value_or(recipe::Script{}).folder;
    const Strings files = list_files(work);
    for (const std::string& pattern : settings_.test_files) {
      const std::string plain(trim(fs::path(pattern).lexically_normal().string(), "/"));
      const auto matches = [&](const std::string& file) {
        return glob_match(plain, file) || glob_match(plain + "/**", file);
      };
      if (std::ranges::none_of(files, matches)) {
        throw InputError(output_.where, fmt::format("no file matches '{}' of test-files", pattern));
      }
      for (const std::string& file : files | std::views::filter(matches)) copy_entry(work / file, folder / file);
    }
  }

  /// A user's system provides these, and those that they need. In the tests, the build's conda packages play its part.
  void keep_system_libraries(Strings names, const fs::path& folder) const {
    const wheel::LibrarySearch search{.folders = library_folders(),
                                      .architecture = std::string(spec_.platforms.host.architecture())};
    if (workspace_.is_for_windows()) return wheel::copy_dlls(std::move(names), search, folder);
    const Strings promised = wheel::policies(search.architecture).back().libraries;
    for (std::size_t index = 0; index < names.size(); ++index) {
      const std::string name = names[index];
      const auto file = wheel::is_driver_library(name) || contains(promised, name) ? std::nullopt : search.find(name);
      if (!file) continue;
      wheel::link_library(*file, folder / name);
      for (const std::string& needed : binary::read_elf(MappedFile(*file).bytes(), name).needed) {
        if (!contains(names, needed)) names.push_back(needed);
      }
    }
  }

  const PackRequest& request_;
  Workspace& workspace_;
  const ReadyStep& step_;
  const BuildSpec& spec_;
  const recipe::Job& job_;
  const recipe::Output& output_;
  recipe::WheelSettings settings_;
  bool is_stable_ = recipe::python::claims_stable_abi(output_);
};

class WheelPackager final : public Packager {
 public:
  bool exist(Workspace& workspace, const BuildSpec& spec) const override {
    return wheels_exist(workspace.settings().output_folder, spec);
  }

  [[nodiscard]] Packed pack(const PackRequest& request) const override {
    Packed packed = WheelWriter(request).write(request.folder / "wheels" / std::to_string(request.output));
    request.clock.finished("wheel");
    return packed;
  }

  Strings test(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts) const override {
    return test_wheels(workspace, spec, artifacts);
  }

  ScriptRun install(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts,
                    const Strings& requirements) const override {
    return launch_with_wheel(workspace, spec, artifacts, requirements);
  }
};

}  // namespace

const Packager& wheel_packager() {
  static const WheelPackager packager;
  return packager;
}

}  // namespace pkgbuild::build
