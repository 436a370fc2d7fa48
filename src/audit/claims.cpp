#include "claims.hpp"

#include "pkgbuild/base/json.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/record.hpp"
#include "pkgbuild/spec/version.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "pkgbuild/yaml/node.hpp"
#include "spec/wheel_metadata.hpp"

namespace pkgbuild::audit {
namespace {

using variant::Backend;

std::string lower_bound(std::string_view match_spec) {
  static const Regex bound(R"((?:>=|[\s~=]=?)\s*(\d{1,3}(?:\.\d{1,3})?))");
  const auto match = bound.search(replace_all(match_spec, "<=", "<"));
  return match ? (*match)[1] : "";
}

/// A requirement is a label if it allows one major release only.
std::optional<Label> requirement_label(const std::string& match_spec) {
  const std::string name = spec::name_of(match_spec);
  const bool cuda = contains({"cuda-version", "cudatoolkit", "pytorch-cuda"}, name);
  const auto release = variant::parse_release(lower_bound(match_spec));
  if ((!cuda && name != "hip-runtime-amd") || !release) return std::nullopt;
  if (spec::matches(match_spec, {.name = name, .version = fmt::format("{}.0", release->major + 1)}))
    return std::nullopt;
  return Label{.backend = cuda ? Backend::cuda : Backend::rocm, .version = lower_bound(match_spec)};
}

/// Finds cuda126, cu126, cuda12.6, cu12, rocm52, rocm5.2, rocm-5-2 or "CUDA 12.6" in a name. rocm711 is 7.1.1,
/// and rocm714 is 7.14.
std::optional<Label> tag_label(std::string_view text) {
  static const Regex cuda(R"((?i)(?<![a-z0-9])cu(?:da)? ?(1\d)(?:\.?(\d))?(?!\d))");
  static const Regex rocm(R"((?i)(?<![a-z0-9])rocm[ _-]?(?|(1\d|[3-9])[._-](\d\d?)|(7)(1[2-9])|(1\d|[3-9])(\d)))");
  if (const auto match = rocm.search(text))
    return Label{.backend = Backend::rocm, .version = (*match)[1] + "." + (*match)[2]};
  const auto match = cuda.search(text);
  if (!match) return std::nullopt;
  return Label{.backend = Backend::cuda, .version = (*match)[1] + ((*match)[2].empty() ? "" : ".") + (*match)[2]};
}

void add_stored_report(const fs::path& file, Claims& claims) {
  if (!fs::exists(file)) return;
  const Json report = Json::load(file);
  const std::string label = report["label"].string_or("");
  if (!claims.label) claims.label = label == "CPU" ? Label{} : tag_label(label);
  claims.waivers = report["waivers"].strings();
  claims.system_libraries = report["system_libraries"].strings();
  claims.provided_libraries = report["provided_libraries"].string_map();
}

/// From the rendered recipe that conda-build or rattler-build stored. One that cannot be read allows nothing.
Strings allowed_by_recipe(const fs::path& folder) {
  try {
    if (const fs::path file = folder / "rendered_recipe.yaml"; fs::exists(file))
      return yaml::load(file)["recipe"]["build"]["dynamic_linking"]["missing_dso_allowlist"].texts();
    if (const fs::path file = folder / "meta.yaml"; fs::exists(file))
      return yaml::load(file)["build"]["missing_dso_whitelist"].texts();
  } catch (const InputError&) {
    return {};
  }
  return {};
}

Strings listed_binaries_with_prefix(const fs::path& file) {
  Strings paths;
  const Json listing = fs::exists(file) ? Json::load(file) : Json();
  for (const Json& entry : listing["paths"].array()) {
    if (entry["file_mode"] == "binary" && entry.contains("prefix_placeholder"))
      paths.push_back(entry["_path"].string());
  }
  return paths;
}

Claims read_conda_claims(const fs::path& root) {
  const Json index = Json::load(root / "info/index.json");
  Claims claims = conda_claims(index["depends"].strings());
  if (const auto label = tag_label(index["build"].string_or(""))) claims.label = label;
  claims.platform = index["subdir"].string_or("");
  claims.binaries_with_prefix = listed_binaries_with_prefix(root / "info/paths.json");
  claims.system_libraries = allowed_by_recipe(root / "info/recipe");
  add_stored_report(root / "info/pkgbuild/audit.json", claims);
  return claims;
}

/// A wheel with several tags promises the oldest.
std::string manylinux_glibc(const Strings& tags) {
  static const Regex platform(R"(manylinux(?:_(\d{1,3})_(\d{1,3})|(1|2010|2014))_)");
  const StringMap legacy = {{"1", "2.5"}, {"2010", "2.12"}, {"2014", "2.17"}};
  std::string oldest;
  for (const Regex::Match& match : platform.find_all(join(tags, " "))) {
    const std::string version = value_or(legacy, match[3], match[1] + "." + match[2]);
    if (oldest.empty() || spec::compare_versions(version, oldest) < 0) oldest = version;
  }
  return oldest;
}

/// Installers go by the file's name, and some wheels get their manylinux tag by being renamed.
Claims read_wheel_claims(const fs::path& dist_info, const std::string& file_name) {
  const auto name = spec::try_parse_wheel_name(file_name);
  const Strings tags = name ? name->tags() : header_values(dist_info / "WHEEL", "tag");
  Claims claims{.kind = Claims::Kind::wheel,
                .depends = header_values(dist_info / "METADATA", "requires-dist"),
                .glibc = manylinux_glibc(tags)};
  Strings platforms;
  for (const std::string& tag : tags) {
    if (!contains(platforms, split(tag, '-').back())) platforms.push_back(split(tag, '-').back());
  }
  claims.platform = join(platforms, ".");
  const std::string version = join(header_values(dist_info / "METADATA", "version"), "");
  claims.label = version.ends_with("+cpu") ? Label{} : tag_label(version);
  if (!claims.label) claims.label = tag_label(join(header_values(dist_info / "METADATA", "name"), ""));
  add_stored_report(dist_info / "pkgbuild/audit.json", claims);
  return claims;
}

}  // namespace

std::string to_string(const Label& label) {
  return variant::label({.backend = label.backend, .version = label.version});
}

Strings header_values(const fs::path& file, const std::string& field) {
  return fs::exists(file) ? spec::WheelMetadata::parse(read_file(file)).all(field) : Strings();
}

std::string dependency_name(const Claims& claims, std::string_view dependency) {
  return claims.kind == Claims::Kind::wheel ? spec::required_project(dependency) : spec::name_of(dependency);
}

Claims conda_claims(const Strings& depends) {
  Claims claims{.kind = Claims::Kind::conda, .depends = depends};
  for (const std::string& dependency : depends) {
    if (const auto label = requirement_label(dependency)) claims.label = label;
    const std::string glibc = spec::name_of(dependency) == "__glibc" ? lower_bound(dependency) : "";
    if (!glibc.empty() && (claims.glibc.empty() || spec::compare_versions(glibc, claims.glibc) > 0))
      claims.glibc = glibc;
  }
  return claims;
}

Claims read_claims(const fs::path& root, const std::string& file_name) {
  if (fs::exists(root / "info/index.json")) return read_conda_claims(root);
  for (const fs::path& folder : fs::directory_iterator(root)) {
    if (folder.extension() == ".dist-info") return read_wheel_claims(folder, file_name);
  }
  return {};
}

}  // namespace pkgbuild::audit
