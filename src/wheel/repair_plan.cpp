#include <algorithm>
#include <deque>

#include "binaries.hpp"
#include "nvidia.hpp"
#include "patterns.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/wheel/policy.hpp"
#include "rpath.hpp"
#include "shipped_libraries.hpp"

namespace pkgbuild::wheel {
namespace {

const Strings torch_patterns = {"libtorch.so",        "libtorch_cpu.so", "libtorch_cuda*.so", "libtorch_hip.so",
                                "libtorch_python.so", "libc10.so",       "libc10_*.so"};

/// Tied to the kernel's driver and to files beside them, these do not work as copies.
const Strings rocm_patterns = {"libamdhip64.so",  "libamd_comgr.so",   "libhsa-runtime64.so", "libhsakmt.so",
                               "libhiprtc*.so",   "libhipblas*.so",    "libhipfft*.so",       "libhiprand.so",
                               "libhipsolver.so", "libhipsparse*.so",  "librocblas.so",       "librocfft*.so",
                               "librocrand.so",   "librocsolver.so",   "librocsparse.so",     "librocm*.so",
                               "libroctx64.so",   "libroctracer64.so", "librccl.so",          "libMIOpen.so"};

/// "libfoo.so.1" becomes "libfoo-1a2b3c4d.so.1", which no other wheel's copy shares unless it is the same library.
std::string unique_name(const std::string& name, const fs::path& file) {
  const std::size_t cut = std::min(name.find(".so"), name.size());
  return fmt::format("{}-{}{}", name.substr(0, cut), digest_file(file).substr(0, 8), name.substr(cut));
}

bool leaves_root(const fs::path& folder) {
  return !folder.empty() && *folder.begin() == "..";
}

/// Follows the needs of the wheel's binaries, and of the libraries that this brings into it.
class Planner {
 public:
  Planner(const Unpacked& unpacked, RepairOptions options, Reporter& reporter)
      : root_(unpacked.root),
        data_(unpacked.data_folder()),
        project_(unpacked.name().name),
        options_(std::move(options)),
        reporter_(reporter) {}

  RepairPlan plan() {
    read_wheel();
    if (!binaries_.empty() || !options_.bundle.empty()) {
      if (architecture_.empty()) architecture_ = options_.search.architecture;
      if (architecture_.empty()) architecture_ = native_architecture();
      options_.search.architecture = architecture_;
      find_torch_libraries();
      system_libraries_ = policies(architecture_).back().libraries;
      link_remaining();
      for (const std::string& pattern : options_.bundle) bundle_declared(pattern);
      link_remaining();
    }
    return {architecture_, {binaries_.begin(), binaries_.end()}, outcome_};
  }

 private:
  void read_wheel() {
    Strings needed;
    std::vector<Binary> own;
    for (const std::string& path : list_files(root_)) {
      if (!binary::is_elf_file(root_ / path)) continue;
      const MappedFile mapped(root_ / path);
      const binary::Elf elf = binary::read_elf(mapped.bytes(), path);
      const std::string architecture = architecture_of(elf);
      // Cubins and other processors' files are data here.
      if (architecture.empty() || elf.type == binary::Elf::Type::relocatable) continue;
      if (is_driver_library(elf.soname)) {
        throw Failure(fmt::format("{} is {}, which belongs to the user's GPU driver", path, elf.soname),
                      "link to the library without installing it");
      }
      if (!architecture_.empty() && architecture != architecture_) {
        throw Failure(fmt::format("{} is for {}, and other files for {}", path, architecture, architecture_));
      }
      architecture_ = architecture;
      if (elf.dynamic) own.push_back({.path = path, .source = root_ / path, .before = links_of(elf)});
      append(needed, elf.needed);
    }
    for (const auto& [spare, kept] : remove_spare_copies(root_, own)) {
      reporter_.info(fmt::format("  left out {}, a copy of {}", spare.string(), kept.filename().string()));
      own_by_name_[spare.filename()].push_back(kept);
    }
    for (const Binary& binary : own) {
      for (const std::string& name : {binary.path.filename().string(), binary.before.soname}) {
        std::vector<fs::path>& paths = own_by_name_[name];
        // Among the copies in a folder, the one that has the name comes first and stands for the others.
        if (name.empty() || (name != binary.path.filename() && fs::exists(root_ / binary.path.parent_path() / name)))
          continue;
        if (!std::ranges::contains(paths, binary.path)) paths.push_back(binary.path);
      }
    }
    binaries_.assign(own.begin(), own.end());
    own_count_ = binaries_.size();
    if (options_.cuda_version.empty()) options_.cuda_version = cuda_version_of(needed);
    outcome_.links_torch =
        std::ranges::any_of(needed, [](const std::string& name) { return matches_any(torch_patterns, name); });
  }

  /// Outside a build, they are those beside the torch that the search finds.
  void find_torch_libraries() {
    if (!outcome_.links_torch || !options_.torch_libraries.empty()) return;
    Strings folders(options_.search.folders.begin(), options_.search.folders.end());
    for (const Binary& binary : binaries_) append(folders, binary.before.rpath);
    for (const std::string& folder : folders) {
      if (!trim(folder, "/").ends_with("torch/lib") || !fs::is_directory(folder)) continue;
      options_.torch_libraries = list_files(folder);
      return;
    }
  }

  /// Older releases of torch have their OpenMP runtime under a name with a hash.
  [[nodiscard]] std::string name_in_torch(const std::string& name) const {
    if (matches_any(torch_patterns, name) || contains(options_.torch_libraries, name)) return name;
    const auto is_openmp = [](const std::string& library) { return wildcard_match("libgomp*.so.1*", library); };
    const auto found = std::ranges::find_if(options_.torch_libraries, is_openmp);
    return name == "libgomp.so.1" && found != options_.torch_libraries.end() ? *found : "";
  }

  void link_remaining() {
    for (; linked_count_ < binaries_.size(); ++linked_count_) {
      Binary& binary = binaries_[linked_count_];
      if (binary.after.soname.empty()) binary.after.soname = binary.before.soname;
      if (linked_count_ < own_count_) keep_deliberate_rpaths(binary);
      for (const std::string& needed : binary.before.needed) {
        const std::string name = provide(binary, needed);
        if (name != needed) binary.renamed[needed] = name;
        if (!name.empty()) binary.after.needed.push_back(name);
      }
    }
  }

  void keep_deliberate_rpaths(Binary& binary) {
    for (const std::string& entry : binary.before.rpath) {
      const auto folder = origin_folder(entry, binary.path);
      if (folder && !is_stub_folder(*folder) && !(options_.confine_rpaths && leaves_root(*folder))) {
        add_once(binary.after.rpath, entry);
      } else {
        reporter_.detail(fmt::format("{}: removed {} from RPATH", binary.path.string(), entry));
      }
    }
  }

  /// Decides where `binary` gets a library, and returns the name to ask for.
  std::string provide(Binary& binary, const std::string& needed) {
    std::string name = fs::path(needed).filename();
    const bool declared = matches_any(options_.bundle, name);
    if (wildcard_match("libpython3*.so*", name) && binary.path.string().contains(".so")) return "";
    if (is_driver_library(name)) return leave_to_system(name);
    if (const auto own = reach_own_library(binary, needed)) return *own;
    if (!declared) {
      if (matches_any(system_libraries_, name)) return name;
      if (outcome_.links_torch && !name_in_torch(name).empty())
        return take_from_wheel(binary, name_in_torch(name), "torch/lib");
      if (matches_any(options_.exclude, name) || matches_any(rocm_patterns, name)) return leave_to_system(name);
      if (options_.cuda_runtime == CudaRuntime::system && is_cuda_library(name)) return leave_to_system(name);
      if (options_.cuda_runtime == CudaRuntime::wheels) {
        if (const auto wheel = nvidia_wheel(name, options_, outcome_.links_torch)) {
          for (const std::string& requirement : wheel->requirements) add_once(outcome_.requirements, requirement);
          return take_from_wheel(binary, name, wheel->library_folder);
        }
      }
    }
    const std::string new_name = bundle_needed(binary, needed);
    reach(binary, libraries_folder());
    return new_name;
  }

  /// Two files' RPATHs may lead to different libraries of one name. Each is bundled, under the hash of its contents.
  std::string bundle_needed(const Binary& binary, const std::string& needed) {
    const std::string name = fs::path(needed).filename();
    const auto first = outcome_.bundled.find(name);
    const Strings rpath = folders_outside(binary, needed);
    if (first != outcome_.bundled.end() && (rpath.empty() || first->second.ends_with("/" + name)))
      return fs::path(first->second).filename();
    std::string& new_name = bundled_for_[{name, rpath}];
    if (!new_name.empty()) return new_name;

    const auto file = options_.search.find(name, rpath);
    if (!file && first != outcome_.bundled.end()) return new_name = fs::path(first->second).filename();
    if (!file) {
      throw Failure(fmt::format("{} needs {}, which was not found for {} (link stubs do not count)",
                                binary.path.string(), needed, architecture_),
                    "add it to the build's requirements or library path, or exclude it if users have it");
    }
    std::string& of_file = names_by_file_[fs::canonical(*file).parent_path() / name];
    if (of_file.empty()) of_file = unique_name(name, *file);
    new_name = of_file;
    if (!std::ranges::contains(binaries_, libraries_folder() / new_name, &Binary::path))
      bundle(*file, first == outcome_.bundled.end() ? name : new_name, new_name);
    return new_name;
  }

  std::string leave_to_system(const std::string& name) {
    add_once(outcome_.from_system, name);
    return name;
  }

  std::string take_from_wheel(Binary& binary, const std::string& name, const fs::path& folder) {
    add_once(outcome_.from_wheels, name);
    reach(binary, folder);
    return name;
  }

  /// If the wheel has the library already, returns the name to ask for.
  std::optional<std::string> reach_own_library(Binary& binary, const std::string& needed) {
    const std::string name = fs::path(needed).filename();
    const auto own = linked_library(root_, binary, needed, own_by_name_[name]);
    if (!own) return std::nullopt;
    const fs::path folder = own->path.parent_path();
    const auto leads_there = [&](const std::string& entry) { return origin_folder(entry, binary.path) == folder; };
    // The way to the data folder's files depends on the installation, so the project's own RPATH must do.
    if (is_inside(own->path, data_)) return own->path.filename();
    if (std::ranges::none_of(binary.after.rpath, leads_there)) reach(binary, folder);
    if (!own->has_namesake) return own->path.filename();

    // The loader takes any library of the name that the process has already. It does not for a path, but then fails
    // to find the library's symbol versions.
    const MappedFile mapped(binary.source);
    const auto versions = binary::read_elf(mapped.bytes(), binary.path.native()).version_needs;
    if (!std::ranges::contains(versions, needed, &binary::VersionNeed::library))
      return origin_entry(binary.path, folder) + "/" + own->path.filename().string();
    std::ranges::stable_partition(binary.after.rpath, leads_there);
    reporter_.warning(
        {},
        fmt::format("{} gets {} only in a process that has not loaded the wheel's other {}; give them different names",
                    binary.path.string(), own->path.string(), name));
    return own->path.filename();
  }

  /// Puts a folder of site-packages on the binary's RPATH.
  void reach(Binary& binary, const fs::path& folder) {
    if (binary.path.parent_path() == data_ / "scripts") {
      binary.needs_launcher = true;
      binary.path = fs::path(project_ + ".scripts") / binary.path.filename();
    } else if (is_inside(binary.path, data_)) {
      throw Failure(fmt::format("{} is installed outside site-packages and cannot reach the libraries in {}",
                                binary.path.string(), folder.string()),
                    "install it inside the Python package, or exclude those libraries");
    }
    const auto leads_there = [&](const std::string& entry) { return origin_folder(entry, binary.path) == folder; };
    if (std::ranges::none_of(binary.after.rpath, leads_there)) {
      binary.after.rpath.push_back(origin_entry(binary.path, folder));
    }
  }

  static Strings folders_outside(const Binary& binary, const std::string& needed) {
    Strings rpath;
    if (needed.starts_with('/')) rpath.push_back(fs::path(needed).parent_path());
    for (const std::string& entry : binary.before.rpath) {
      const fs::path folder = origin_folder(entry, fs::absolute(binary.source)).value_or(entry);
      if (folder.is_absolute() && !is_stub_folder(folder)) rpath.push_back(folder);
    }
    return rpath;
  }

  void bundle(const fs::path& file, const std::string& name, const std::string& new_name) {
    const fs::path source = fs::canonical(file);
    const Links links = links_of(binary::read_elf(MappedFile(source).bytes(), source.string()));
    if (is_driver_library(links.soname)) refuse_driver(links.soname);
    const fs::path path = libraries_folder() / new_name;
    outcome_.bundled[name] = path;
    outcome_.originals.push_back(source);
    binaries_.push_back({.path = path, .source = source, .before = links, .after = {.soname = new_name}});
  }

  /// What nothing is linked to is opened by name at run time, so it keeps its name and every binary gets to see it.
  void bundle_declared(const std::string& pattern) {
    if (is_driver_library(pattern)) refuse_driver(pattern);
    const auto matches = [&](const Binary& binary) {
      return matches_library(pattern, binary.path.filename().string()) ||
             matches_library(pattern, binary.before.soname);
    };
    if (std::ranges::any_of(binaries_, matches)) return;

    const std::map<std::string, fs::path> files = find_matching(pattern);
    if (files.empty()) throw Failure(fmt::format("{} is to be bundled, but no such library was found", pattern));
    for (const auto& [name, file] : files) bundle(file, name, name);
    for (std::size_t i = 0; i < own_count_; ++i) {
      if (!is_inside(binaries_[i].path, data_)) reach(binaries_[i], libraries_folder());
    }
  }

  /// By name: the pattern itself if a library is called so, or else the SONAME of each match.
  std::map<std::string, fs::path> find_matching(const std::string& pattern) const {
    if (const auto file = options_.search.find(pattern)) return {{pattern, *file}};
    std::map<std::string, fs::path> files;
    for (const fs::path& folder : options_.search.folders) {
      std::error_code missing;
      for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
        const std::string name = entry.path().filename();
        const auto file = matches_library(pattern, name) ? options_.search.find(name) : std::nullopt;
        if (!file) continue;
        const std::string soname = binary::read_elf(MappedFile(*file).bytes(), name).soname;
        files.emplace(soname.empty() ? name : soname, *file);
      }
    }
    return files;
  }

  [[noreturn]] static void refuse_driver(const std::string& name) {
    throw InputError(fmt::format("{} belongs to the user's GPU driver and cannot be bundled", name));
  }

  [[nodiscard]] fs::path libraries_folder() const { return project_ + ".libs"; }

  fs::path root_;
  fs::path data_;
  std::string project_;
  RepairOptions options_;
  Reporter& reporter_;

  std::string architecture_;
  Strings system_libraries_;
  /// The wheel's own come first. References stay valid while it grows.
  std::deque<Binary> binaries_;
  std::size_t own_count_ = 0;
  std::size_t linked_count_ = 0;
  /// The wheel's own libraries, by each name that they may be needed by.
  std::map<std::string, std::vector<fs::path>> own_by_name_;
  /// The names of bundled libraries, by the name and RPATH of a search, and by what it found.
  std::map<std::pair<std::string, Strings>, std::string> bundled_for_;
  std::map<fs::path, std::string> names_by_file_;
  Repaired outcome_;
};

}  // namespace

RepairPlan plan_repair(const Unpacked& unpacked, const RepairOptions& options, Reporter& reporter) {
  return Planner(unpacked, options, reporter).plan();
}

}  // namespace pkgbuild::wheel
