// What conda's solvers go by: the virtual packages __cuda and __cuda_arch (CEP 46), then the build number, then the
// time.
#include "pkgbuild/pack/conda.hpp"
#include "package.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/regex.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::slice {
namespace {

/// Such as "__cuda_arch >=7.5,<9.0|>=10.0".
std::string architecture_spec(const spec::GpuSupport& support) {
  const auto dotted = [](int capability) { return fmt::format("{}.{}", capability / 10, capability % 10); };
  const auto follows = [](int one, int next) { return next == one + 1; };
  Strings ranges;
  for (const auto& run : support.capabilities | std::views::chunk_by(follows)) {
    ranges.push_back(">=" + dotted(run.front()));
    if (!support.open_ended || run.back() != support.capabilities.back())
      ranges.back() += ",<" + dotted(run.back() + 1);
  }
  return "__cuda_arch " + join(ranges, "|");
}

void add_spec(Json& index, std::string_view list, const std::string& match_spec) {
  if (!contains(index[list].strings(), match_spec)) index.member(list).push_back(match_spec);
}

void require_driver(Json& index, const std::string& release) {
  add_spec(index, "depends", release.empty() ? "__cuda" : "__cuda >=" + release);
}

/// A link's entry describes the file that it leads to.
void update_paths(const CutTree& tree) {
  const fs::path file = tree.root / "info/paths.json";
  if (!fs::exists(file)) return;
  std::map<fs::path, std::string> digests;
  for (const std::string& path : tree.rewritten)
    digests[fs::canonical(tree.root / path)] = digest_file(tree.root / path);
  Json paths = Json::load(file);
  Json::Array entries = paths["paths"].array();
  for (Json& entry : entries) {
    std::error_code dangling;
    const auto found = digests.find(fs::canonical(tree.root / entry["_path"].string(), dangling));
    if (found == digests.end()) continue;
    if (entry.contains("sha256")) entry.set("sha256", found->second);
    if (entry.contains("size_in_bytes")) entry.set("size_in_bytes", fs::file_size(found->first));
  }
  write_file(file, paths.set("paths", std::move(entries)).dump(2));
}

}  // namespace

fs::path write_conda_slice(const CutTree& tree, const fs::path& whole, const Options& options) {
  Json index = Json::load(tree.root / "info/index.json");
  index.set("build", spec::slice_build_string(index["build"].string_or(""), tree.family.name));
  const std::string name =
      fmt::format("{}-{}-{}{}", index["name"].string_or(""), index["version"].string_or(""), index["build"].string(),
                  archive::extension(archive::package_format(whole).value()));
  if (static const Regex plain(R"([\w.-]+-[\w.+!]+-[\w.+]+)"); !plain.full_match(name)) {
    throw InputError({.file = whole}, "its info/index.json has no valid name, version and build");
  }

  // The slice has its whole's build number, so that a later build outranks both. One second decides between them: for
  // the slice where a solver can tell the GPU, and against it for AMD's, where none can.
  const UnixTime time = pack::timestamp_of(index);
  index.set("timestamp", (std::max<UnixTime>(time, 1) + (tree.family.major == 0 ? -1 : 1)) * 1000);
  if (tree.family.major != 0) {
    require_driver(index, tree.support.driver);
    add_spec(index, "depends", architecture_spec(tree.support));
  }
  add_spec(index, "constrains", fmt::format("{} <0a0", spec::builder_virtual_package));
  write_file(tree.root / "info/index.json", index.dump(2));
  update_paths(tree);
  update_reports(tree, tree.root / "info");
  pack::write_conda_package(tree.root, options.folder / name, {.timestamp = time, .level = options.compression_level});
  return options.folder / name;
}

void rank_conda_package(const fs::path& root, const variant::Toolchain& toolchain, const Json& report) {
  Json index = Json::load(root / "info/index.json");
  int rank = toolchain.backend == variant::Backend::cpu ? 1 : 0;
  if (toolchain.backend == variant::Backend::cuda) {
    const variant::Release release = variant::parse_release(toolchain.version).value();
    const spec::GpuSupport support =
        gpu_support(report, std::nullopt, audit::Catalog(std::vector<variant::Toolchain>()));
    require_driver(index, support.driver.empty() ? std::to_string(release.major) : support.driver);
    // A constraint says nothing to a solver that does not know the GPU.
    if (!support.capabilities.empty()) add_spec(index, "constrains", architecture_spec(support));
    rank = (release.major * 10) + std::min(release.minor, 9);
  }
  constexpr std::int64_t builds_per_rank = 100;
  index.set("build_number", index["build_number"].integer_or(0) + (rank * builds_per_rank));
  write_file(root / "info/index.json", index.dump(2));
}

void admit_slices_of(const fs::path& root, const std::vector<spec::Record>& others) {
  Json index = Json::load(root / "info/index.json");
  for (const char* list : {"depends", "constrains"}) {
    Strings specs = index[list].strings();
    for (std::string& each : specs) {
      const Strings parts = words(each, " =");
      if (!std::ranges::contains(others, join(parts, "-"), &spec::Record::stem)) continue;
      each.replace(each.rfind(parts.back()), parts.back().size(), spec::build_or_slices(parts.back()));
    }
    if (!specs.empty()) index.set(list, specs);
  }
  write_file(root / "info/index.json", index.dump(2));
}

}  // namespace pkgbuild::slice
