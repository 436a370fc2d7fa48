// Installers that know variants choose among the wheels of one version by their labels. Others pass over them.
#include "package.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/wheel/unpacked.hpp"
#include "pkgbuild/wheel/write.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::slice {
namespace {

/// Takes the toolkit out of the version, since variants compete only within one, and returns it.
std::string share_version(wheel::Unpacked& unpacked) {
  static const Regex labelled(R"((.*\+)(cpu|cu\d+)(\..*)?)");
  const auto match = labelled.full_match(unpacked.name().version);
  if (!match) throw Failure(fmt::format("the version {} names no toolkit", unpacked.name().version));
  unpacked.metadata.set("Version", {fmt::format("{}{}{}", (*match)[1], spec::variant_local_version, (*match)[3])});
  wheel::save(unpacked);
  return (*match)[2];
}

fs::path write_variant(wheel::Unpacked& unpacked, const spec::GpuSupport& support, const fs::path& whole,
                       const Options& options) {
  const fs::path metadata = unpacked.root / unpacked.dist_info / spec::variant_file;
  const Json base = fs::exists(metadata) ? Json::load(metadata) : Json();
  write_file(metadata,
             spec::variant_metadata(unpacked.variant, support, options.competing_toolkit, base).dump(2) + "\n");

  // Installers go by the file's name, and some wheels got theirs by being renamed.
  spec::WheelName name = spec::parse_wheel_name(whole.filename().string());
  unpacked.wheel.set("Tag", name.tags());
  unpacked.wheel.set("Build", name.build.empty() ? Strings() : Strings{name.build});
  wheel::save(unpacked);
  Strings parts = split(whole.stem().string(), '-');
  if (!name.variant.empty()) parts.pop_back();
  if (name.version != unpacked.name().version) parts[1] = unpacked.name().version;
  const fs::path file = options.folder / fmt::format("{}-{}.whl", join(parts, "-"), unpacked.variant);

  archive::ZipOptions zip{.timestamp = options.timestamp};
  zip.level = options.compression_level.value_or(zip.level);
  wheel::write(unpacked.root, file, zip);
  return file;
}

}  // namespace

fs::path write_wheel_slice(const CutTree& tree, const fs::path& whole, const Options& options) {
  wheel::Unpacked unpacked = wheel::open_folder(tree.root);
  update_reports(tree, tree.root / unpacked.dist_info);
  std::string start = spec::parse_wheel_name(whole.filename().string()).variant;
  if (!options.competing_toolkit.empty()) start = share_version(unpacked);
  if (start.ends_with(spec::whole_label)) start.resize(start.size() - spec::whole_label.size());
  unpacked.variant = trim(fmt::format("{}_{}", trim(start, "_"), tree.family.name), "_");
  return write_variant(unpacked, tree.support, whole, options);
}

Slice write_whole_variant(const fs::path& wheel, const Options& options) {
  const TemporaryFolder scratch(options.folder);
  wheel::Unpacked unpacked = wheel::unpack(wheel, scratch / "wheel");
  const Json report = audit_tree(unpacked.root, options);
  const std::string toolkit = share_version(unpacked);
  spec::GpuSupport support;
  unpacked.variant = spec::null_variant;
  if (!options.competing_toolkit.empty()) {
    support = gpu_support(report, std::nullopt, audit::Catalog(std::vector<variant::Toolchain>()));
    if (support.driver.empty()) support.driver = split(options.competing_toolkit, '.').front() + ".0";
    unpacked.variant = fmt::format("{}_{}", toolkit, spec::whole_label);
  }
  return {.file = write_variant(unpacked, support, wheel, options), .audit = report};
}

}  // namespace pkgbuild::slice
