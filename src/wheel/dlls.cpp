#include "dlls.hpp"

#include <deque>

#include "audit/dlls.hpp"
#include "binaries.hpp"
#include "binary/pe_edit.hpp"
#include "nvidia.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/process.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/pe.hpp"

namespace pkgbuild::wheel {
namespace {

using audit::DllOwner;

/// A DLL, module or program for x86-64.
struct Dll {
  /// In the wheel, and where it is now.
  fs::path path;
  fs::path source;
  Strings imports;
  Strings delayed;
  bool is_program = false;
  /// By the old name in lower case.
  StringMap renamed;
};

std::optional<Dll> read_dll(const fs::path& file) {
  if (!fs::is_regular_file(file) || File::open_to_read(file).read_at(0, 2) != "MZ") return std::nullopt;
  const MappedFile mapped(file);
  if (!binary::is_pe(mapped.bytes())) return std::nullopt;
  const binary::Pe pe = binary::read_pe(mapped.bytes(), file.string());
  if (pe.machine != 0x8664) return std::nullopt;
  Dll dll{.source = file, .imports = pe.imports, .delayed = pe.delayed_imports, .is_program = pe.program};
  append(dll.imports, pe.delayed_imports);
  return dll;
}

bool matches_dll(const Strings& patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return wildcard_match(lower(pattern), lower(name)) || wildcard_match(lower(pattern) + ".dll", lower(name));
  });
}

/// Of each name, the first that the search's folders have.
std::vector<fs::path> find_dlls(const LibrarySearch& search, const std::string& pattern) {
  std::map<std::string, fs::path> found;
  for (const fs::path& folder : search.folders) {
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(folder, missing)) {
      if (matches_dll({pattern}, file.filename()) && read_dll(file))
        found.emplace(lower(file.filename().string()), file);
    }
  }
  return found | std::views::values | std::ranges::to<std::vector>();
}

/// What NVIDIA calls it on Linux: libcudart.so.12 for cudart64_12.dll, and libnvrtc.so.11.2 for nvrtc64_112_0.dll.
std::string linux_name(const std::string& name) {
  static const Regex number(R"(_(\d\d?)(\d)?(?:_0)?\.dll$)");
  const auto match = number.search(lower(name));
  if (!match) return name;
  const bool has_minor = !(*match)[2].empty() && ((*match)[1] == "11" || name.contains("builtins"));
  return fmt::format("{}.so.{}{}", audit::dll_stem(name), (*match)[1], has_minor ? "." + (*match)[2] : "");
}

class DllRepair {
 public:
  DllRepair(const Unpacked& unpacked, const RepairOptions& options, Reporter& reporter)
      : root_(unpacked.root),
        data_(unpacked.data_folder()),
        libraries_(unpacked.name().name + ".libs"),
        options_(options),
        reporter_(reporter) {}

  /// Nothing if the wheel has no code for Windows.
  std::optional<Repaired> run() {
    read_wheel();
    for (const std::string& pattern : options_.bundle) bundle_by_name(pattern);
    if (dlls_.empty()) return std::nullopt;
    // NOLINTNEXTLINE(modernize-loop-convert): the loop adds those that it bundles
    for (std::size_t index = 0; index < dlls_.size(); ++index) {
      for (const std::string& name : dlls_[index].imports) provide(dlls_[index], name);
    }
    std::vector<fs::path> own;
    for (const Dll& dll : dlls_) {
      write(dll);
      if (!is_inside(dll.path, libraries_) && !is_inside(dll.path, data_) && !dll.is_program) own.push_back(dll.path);
    }
    serve_programs();
    add_dll_folders(root_, own, folders_);
    return outcome_;
  }

 private:
  void read_wheel() {
    Strings needed;
    for (const std::string& path : list_files(root_)) {
      std::optional<Dll> dll = read_dll(root_ / path);
      if (!dll) continue;
      dll->path = path;
      if (audit::owner_of_dll(path) == DllOwner::driver) {
        throw Failure(fmt::format("{} belongs to the user's GPU driver", path),
                      "link to the library without installing it");
      }
      for (const std::string& name : dll->imports) {
        needed.push_back(linux_name(name));
        outcome_.links_torch |= audit::owner_of_dll(name) == DllOwner::torch;
      }
      own_.emplace(lower(dll->path.filename().string()), dll->path);
      dlls_.push_back(std::move(*dll));
    }
    for_nvidia_.cuda_version = options_.cuda_version.empty() ? cuda_version_of(needed) : options_.cuda_version;
  }

  void provide(Dll& dll, const std::string& name) {
    const DllOwner owner = audit::owner_of_dll(name);
    if (owner == DllOwner::windows || owner == DllOwner::python) return;
    if (owner == DllOwner::driver) return add_once(outcome_.from_system, name);
    folders_.on_path |= contains(dll.delayed, name) || lower(name).starts_with("nvrtc");
    if (reach_own(dll, name)) return;
    if (outcome_.links_torch && (owner == DllOwner::torch || matches_dll(options_.torch_libraries, name))) {
      add_once(folders_.others, "torch/lib");
      return add_once(outcome_.from_wheels, name);
    }
    if (matches_dll(options_.exclude, name)) return add_once(outcome_.from_system, name);
    if (options_.cuda_runtime == CudaRuntime::system && is_cuda_library(linux_name(name))) {
      for (const char* folder : {"${CUDA_PATH}/bin", "${CUDA_PATH}/bin/x64"}) add_once(folders_.others, folder);
      return add_once(outcome_.from_system, name);
    }
    if (options_.cuda_runtime == CudaRuntime::wheels && !dll.is_program && take_from_nvidia(name)) return;
    bundle(dll, name, owner);
  }

  bool reach_own(const Dll& dll, const std::string& name) {
    const auto [first, last] = own_.equal_range(lower(name));
    if (first == last) return false;
    const auto is_beside = [&](const auto& own) { return own.second.parent_path() == dll.path.parent_path(); };
    if (std::none_of(first, last, is_beside) || contains(dll.delayed, name))
      add_once(folders_.own, first->second.parent_path());
    return true;
  }

  bool take_from_nvidia(const std::string& name) {
    const auto wheel = nvidia_wheel(linux_name(name), for_nvidia_, outcome_.links_torch);
    if (!wheel) return false;
    for (const std::string& requirement : wheel->requirements) add_once(outcome_.requirements, requirement);
    // All of them, since NVIDIA's libraries need one another.
    for (const char* folder : {"nvidia/*/bin", "nvidia/*/bin/x86_64"}) add_once(folders_.others, folder);
    add_once(outcome_.from_wheels, name);
    return true;
  }

  /// A process has one DLL of a name, so a copy is named after its contents.
  void bundle(Dll& dll, const std::string& name, DllOwner owner) {
    if (!outcome_.bundled.contains(lower(name))) {
      const std::vector<fs::path> found = find_dlls(options_.search, name);
      std::optional<fs::path> file = found.empty() ? std::nullopt : std::optional(found.front());
      if (!file && options_.search.fallback) file = options_.search.fallback(name, {});
      // The audit warns of it.
      if (!file && owner == DllOwner::redistributable) return;
      if (!file || !read_dll(*file)) {
        throw Failure(fmt::format("{} needs {}, which was not found", dll.path.string(), name),
                      "add it to the build's requirements or library path, or exclude it if users have it");
      }
      add_copy(*file, lower(name), fmt::format("{}-{:.8}.dll", fs::path(name).stem().string(), digest_file(*file)));
      if (lower(name).starts_with("nvrtc64")) bundle_by_name("nvrtc-builtins64_*.dll");
    }
    dll.renamed[lower(name)] = fs::path(outcome_.bundled.at(lower(name))).filename();
  }

  /// What is opened by name at run time keeps its name.
  void bundle_by_name(const std::string& pattern) {
    if (audit::owner_of_dll(pattern) == DllOwner::driver)
      throw InputError(fmt::format("{} belongs to the user's GPU driver and cannot be bundled", pattern));
    if (std::ranges::any_of(own_ | std::views::keys, [&](const auto& name) { return matches_dll({pattern}, name); }))
      return;
    const std::vector<fs::path> files = find_dlls(options_.search, pattern);
    if (files.empty()) throw Failure(fmt::format("{} is to be bundled, but no such DLL was found", pattern));
    for (const fs::path& file : files) {
      add_copy(file, lower(file.filename().string()), file.filename());
      own_.emplace(lower(file.filename().string()), dlls_.back().path);
    }
    folders_.on_path = true;
  }

  void add_copy(const fs::path& file, const std::string& name, const std::string& new_name) {
    dlls_.push_back(read_dll(file).value());
    outcome_.bundled[name] = dlls_.back().path = libraries_ / new_name;
    outcome_.originals.push_back(file);
    add_once(folders_.own, libraries_);
  }

  void write(const Dll& dll) const {
    const fs::path file = root_ / dll.path;
    if (dll.source != file) {
      // Nine tenths of MinGW's libstdc++ are debug information.
      const bool is_mingws = audit::owner_of_dll(dll.path.string()) == DllOwner::mingw;
      const MappedFile source(dll.source);
      write_file(file, is_mingws ? binary::without_debug_sections(source.bytes(), dll.source.string()) : source.bytes(),
                 0777);
    }
    // Other makers' DLLs are often signed, and have no symbols in them.
    if (!options_.strip.empty() && dll.source == file)
      output_of({.arguments = {options_.strip, "--strip-unneeded", "--preserve-dates", file},
                 .extra_environment = {{"SOURCE_DATE_EPOCH", "0"}}},
                "strip " + dll.path.string());
    if (!dll.renamed.empty())
      write_file(file, binary::rename_imports(MappedFile(file).bytes(), dll.renamed, dll.path.string()), 0777);
  }

  /// No Python code runs before a program, so it needs its DLLs beside it.
  void serve_programs() const {
    for (const Dll& program : dlls_ | std::views::filter(&Dll::is_program)) {
      std::vector<const Dll*> reached{&program};
      // NOLINTNEXTLINE(modernize-loop-convert): the loop adds those that it reaches
      for (std::size_t index = 0; index < reached.size(); ++index) {
        for (const std::string& name : reached[index]->imports) {
          const std::string wanted = lower(value_or(reached[index]->renamed, lower(name), name));
          const auto found =
              std::ranges::find(dlls_, wanted, [](const Dll& each) { return lower(each.path.filename().string()); });
          if (contains(outcome_.from_wheels, name)) {
            reporter_.warning({}, fmt::format("{} finds {} of another wheel only if its folder is on PATH",
                                              program.path.string(), name));
          }
          if (found == dlls_.end() || std::ranges::contains(reached, &*found)) continue;
          reached.push_back(&*found);
          const fs::path beside = root_ / program.path.parent_path() / found->path.filename();
          if (!fs::exists(beside)) copy_entry(root_ / found->path, beside);
        }
      }
    }
  }

  fs::path root_;
  fs::path data_;
  fs::path libraries_;
  const RepairOptions& options_;
  /// Without a search, which would look for Linux's files.
  RepairOptions for_nvidia_;
  Reporter& reporter_;
  /// The wheel's own come first. References stay valid while it grows.
  std::deque<Dll> dlls_;
  /// Those that keep their names, by these in lower case.
  std::multimap<std::string, fs::path> own_;
  DllFolders folders_;
  Repaired outcome_;
};

void require_one_abi(const Unpacked& unpacked) {
  static const Regex of_one_python(R"((?i)python3\d+t?\.dll)");
  if (unpacked.name().abi != "abi3") return;
  for (const std::string& path : list_files(unpacked.root)) {
    for (const std::string& name : read_dll(unpacked.root / path).value_or(Dll{}).imports) {
      if (!of_one_python.full_match(name)) continue;
      throw Failure(fmt::format("the wheel is tagged abi3, but {} needs {}", path, name),
                    "build the module for the limited API, which links python3.dll");
    }
  }
}

}  // namespace

Repaired repair_dlls(Unpacked& unpacked, const RepairOptions& options, Reporter& reporter) {
  spec::WheelName name = unpacked.name();
  if (name.platform != "any" && name.platform != windows_tag) {
    throw Failure(fmt::format("the back end made {}, which is not for Windows", name.file_name()),
                  "with MinGW, pkgbuild can steer setuptools and scikit-build-core; another back end needs --msvc");
  }
  require_one_abi(unpacked);
  const std::optional<Repaired> repaired = DllRepair(unpacked, options, reporter).run();
  if (!repaired) return {};
  name.platform = windows_tag;
  unpacked.wheel.set("Tag", name.tags());
  unpacked.wheel.set("Root-Is-Purelib", {"false"});
  return *repaired;
}

std::optional<fs::path> find_dll_below(const std::vector<fs::path>& folders, const std::string& name) {
  for (const fs::path& folder : folders) {
    for (const fs::path path : fs::is_directory(folder) ? list_files(folder) : Strings()) {
      if (lower(path.filename().string()) == lower(name) && read_dll(folder / path)) return folder / path;
    }
  }
  return std::nullopt;
}

void copy_dlls(Strings names, const LibrarySearch& search, const fs::path& folder) {
  // NOLINTNEXTLINE(modernize-loop-convert): the loop adds names
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (audit::owner_of_dll(names[index]) == DllOwner::windows) continue;
    for (const fs::path& file : find_dlls(search, names[index])) {
      copy_entry(fs::canonical(file), folder / file.filename());
      for (const std::string& name : read_dll(file).value_or(Dll{}).imports) add_once(names, name);
    }
  }
}

}  // namespace pkgbuild::wheel
