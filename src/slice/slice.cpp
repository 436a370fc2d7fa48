#include "slice.hpp"

#include <algorithm>

#include "compiled_file.hpp"
#include "package.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/audit/file_audit.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/variant/toolchain_architecture.hpp"
#include "pkgbuild/wheel/unpacked.hpp"
#include "sbom/cyclonedx.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::slice {
namespace {

bool is_compiled(const fs::path& file) {
  return binary::may_hold_device_code(File::open_to_read(file).read_at(0, 1024));
}

class Slicer {
 public:
  Slicer(const fs::path& file, const Options& options, Reporter& reporter)
      : file_(file),
        options_(options),
        reporter_(reporter),
        catalog_(variant::list_toolchains(options.config_folders)) {}

  std::vector<Slice> slice_library() {
    if (!is_compiled(file_)) {
      throw InputError({.file = file_}, "not a package or a compiled file",
                       "slice takes a conda package, wheel, shared or static library, or program");
    }
    CompiledFile library(file_, file_);
    std::vector<Slice> slices;
    for (const Family& family : choose_families(library.architectures())) {
      const fs::path target = options_.folder / family.name / file_.filename();
      std::error_code missing;
      if (fs::equivalent(target, file_, missing)) {
        throw InputError({.file = file_}, "its slice would replace it", "give another folder with -o");
      }
      audit::Picker picker(family.gpus(), catalog_);
      library.cut(picker, target, reporter_);
      slices.push_back({.file = target, .family = family.name});
    }
    return slices;
  }

  std::vector<Slice> slice_package(archive::Format format) {
    if (const auto family = spec::slice_family(file_.filename().string())) {
      throw InputError({.file = file_}, fmt::format("this is already the slice for {}", *family),
                       "name the whole package");
    }
    fs::create_directories(options_.folder);
    const TemporaryFolder scratch(options_.folder);
    const fs::path root = scratch / "whole";
    reporter_.progress("unpacking " + file_.filename().string(), 0, 0);
    unpack(format, root);
    std::map<std::string, CompiledFile> compiled = open_compiled_files(root, format);
    Strings architectures;
    for (const auto& [path, each] : compiled) append(architectures, each.architectures());

    std::vector<Slice> slices;
    for (const Family& family : choose_families(architectures)) {
      reporter_.progress(fmt::format("cutting {} for {}", file_.filename().string(), family.name), 0, 0);
      CutTree tree{.root = scratch / family.name, .family = family};
      copy_tree(root, tree.root, {.hard_links = true});
      audit::Picker picker(family.gpus(), catalog_);
      for (auto& [path, each] : compiled) {
        each.cut(picker, tree.root / path, reporter_);
        tree.rewritten.push_back(path);
      }
      tree.report = audit_tree(tree.root, options_);
      tree.support = gpu_support(tree.report, family, catalog_);
      if (format == archive::Format::wheel) warn_of_unserved_gpus(tree);
      const auto write = format == archive::Format::wheel ? write_wheel_slice : write_conda_slice;
      slices.push_back({.file = write(tree, file_, options_), .family = family.name, .audit = tree.report});
      remove_tree(tree.root);
    }
    return slices;
  }

 private:
  void unpack(archive::Format format, const fs::path& root) const {
    if (format == archive::Format::wheel) {
      spec::parse_wheel_name(file_.filename().string());
      wheel::unpack(file_, root);
      return;
    }
    archive::extract(file_, root);
    if (fs::is_symlink(root / "info") || !fs::is_regular_file(root / "info/index.json")) {
      throw InputError({.file = file_}, "a conda package has an info/index.json, and this has none");
    }
  }

  /// Those with device code, by their paths.
  [[nodiscard]] std::map<std::string, CompiledFile> open_compiled_files(const fs::path& root,
                                                                        archive::Format format) const {
    std::map<std::string, CompiledFile> found;
    std::size_t loose = 0;
    for (const std::string& path : list_files(root)) {
      if (fs::is_symlink(root / path) || (format != archive::Format::wheel && path.starts_with("info/"))) continue;
      if (contains({".cubin", ".ptx", ".hsaco", ".co"}, fs::path(path).extension().string())) ++loose;
      if (!is_compiled(root / path)) continue;
      const std::string origin = fmt::format("{}/{}", file_.filename().string(), path);
      try {
        CompiledFile file(root / path, origin);
        if (!file.architectures().empty()) found.emplace(path, std::move(file));
      } catch (const InputError& error) {
        reporter_.warning({.file = origin}, fmt::format("left whole, because it cannot be read: {}", error.what()));
      }
    }
    if (loose > 0) {
      reporter_.warning({.file = file_},
                        fmt::format("{} of loose device code left in, because the program picks among them",
                                    count_of(loose, "file")));
    }
    return found;
  }

  [[nodiscard]] std::vector<Family> choose_families(Strings architectures) const {
    variant::sort_architectures(architectures);
    std::vector<Family> families = families_of(architectures, catalog_);
    if (families.empty()) reporter_.warning({.file = file_}, "not cut, because it has no device code that a GPU loads");
    if (families.empty() || options_.gpus.empty()) return families;
    families.clear();
    for (const std::string& gpu : options_.gpus) {
      const std::optional<Family> family = find_family(gpu, architectures, catalog_);
      if (!family) {
        throw InputError({.file = file_}, fmt::format("no code for {}, only for {}", gpu, join(architectures, ", ")));
      }
      if (!std::ranges::contains(families, *family)) families.push_back(*family);
    }
    return families;
  }

  /// A variant can name only the oldest GPU of a family.
  void warn_of_unserved_gpus(const CutTree& tree) const {
    const std::vector<int>& served = tree.support.capabilities;
    for (int gpu = served.empty() ? 0 : served.front(); gpu % 10 != 9 && gpu > 0;) {
      const Strings names = catalog_.gpu_names(fmt::format("sm_{}", ++gpu));
      if (names.empty() || std::ranges::contains(served, gpu)) continue;
      reporter_.warning({.file = file_},
                        fmt::format("it has no code for {}, but installers will pick the slice for {} there",
                                    join(names, ", "), tree.family.name));
    }
  }

  const fs::path& file_;
  const Options& options_;
  Reporter& reporter_;
  audit::Catalog catalog_;
};

}  // namespace

std::vector<Slice> slice_file(const fs::path& file, const Options& options, Reporter& reporter) {
  if (!fs::is_regular_file(file)) throw InputError({.file = file}, fs::exists(file) ? "not a file" : "no such file");
  Slicer slicer(file, options, reporter);
  const auto format = archive::package_format(file);
  return format ? slicer.slice_package(*format) : slicer.slice_library();
}

Json audit_tree(const fs::path& root, const Options& options) {
  return to_json(audit::audit_file(root, {.config_folders = options.config_folders}));
}

Json with_device_code_of(Json report, const Json& later) {
  for (const char* key : {"files", "architectures", "gpus", "driver_floor"}) report.set(key, later[key]);
  return report;
}

void update_reports(const CutTree& tree, const fs::path& metadata) {
  const auto is_own = [](const fs::path& file) { return fs::exists(file) && !fs::is_symlink(file.parent_path()); };
  if (const fs::path file = metadata / "pkgbuild/audit.json"; is_own(file))
    write_file(file, with_device_code_of(Json::load(file), tree.report).dump(1) + "\n");
  if (const fs::path file = metadata / sbom::file_name; is_own(file)) {
    Strings architectures;
    for (const Json& each : tree.report["architectures"].array()) architectures.push_back(each["name"].string());
    write_file(file, sbom::for_slice(Json::load(file), tree.root, tree.rewritten, architectures));
  }
}

}  // namespace pkgbuild::slice
