#include "catalog.hpp"

#include <algorithm>

#include "dlls.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/variant/toolchain_architecture.hpp"

namespace pkgbuild::audit {
namespace {

const yaml::Node& gpu_table() {
  static const yaml::Node table = yaml::load(data_folder() / "share/audit/gpus.yaml");
  return table;
}

const yaml::Node& library_table() {
  static const yaml::Node table = yaml::load(data_folder() / "share/audit/libraries.yaml");
  return table;
}

std::string plain_gpu_name(std::string_view name) {
  static const Regex noise(R"(nvidia|geforce|tesla|amd|instinct|radeon|[\s_-])");
  return noise.replace(lower(name), "");
}

/// The 580 of "580.65.06".
std::int64_t driver_branch(std::string_view version) {
  return parse_integer(version.substr(0, version.find('.'))).value_or(0);
}

}  // namespace

std::string library_stem(std::string_view file_name) {
  if (lower(file_name).ends_with(".dll")) return dll_stem(file_name);
  static const Regex ending(R"(([-.][0-9a-f]{8})*\.(so(\.[\w.]*)?|a)$)");
  return ending.replace(file_name.substr(file_name.rfind('/') + 1), "");
}

bool matches_any(const Strings& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return wildcard_match(pattern, text); });
}

Catalog::Catalog(std::vector<variant::Toolchain> toolchains)
    : Catalog([known = std::move(toolchains)] { return known; }) {}

Catalog::Catalog(std::function<std::vector<variant::Toolchain>()> list_toolchains)
    : toolchains_(std::async(std::launch::deferred, std::move(list_toolchains))) {}

std::map<variant::Release, std::string> Catalog::drivers() const {
  std::map<variant::Release, std::string> known;
  for (const auto& [release, driver] : gpu_table()["drivers"].text_map()) {
    known[variant::parse_release(release).value()] = driver;
  }
  for (const variant::Toolchain& toolchain : toolchains_.get()) {
    if (toolchain.backend != variant::Backend::cuda || toolchain.bundled_driver.empty()) continue;
    known[variant::parse_release(toolchain.version).value()] = toolchain.bundled_driver;
  }
  return known;
}

Strings Catalog::gpu_architectures() const {
  Strings architectures;
  const yaml::Node gpus = gpu_table()["gpus"];
  for (const yaml::Entry& entry : gpus.entries()) architectures.push_back(entry.key);
  return architectures;
}

Strings Catalog::gpu_names(std::string_view architecture) const {
  return gpu_table()["gpus"][variant::amd_processor(architecture)].texts();
}

std::string Catalog::find_gpu(std::string_view name) const {
  Strings known;
  for (const std::string& architecture : gpu_architectures()) {
    for (const std::string& each : gpu_names(architecture)) {
      if (plain_gpu_name(each) == plain_gpu_name(name)) return architecture;
      known.push_back(each);
    }
  }
  if (variant::is_amd_architecture(lower(name))) return lower(name);
  // A GPU has no suffix, but people call an H100 sm_90a.
  if (const auto match = Regex(R"((?:sm_?)?([1-9]\d?)\.?(\d)[af]?)").full_match(lower(name))) {
    return "sm_" + (*match)[1] + (*match)[2];
  }
  const auto guess = nearest(upper(name), known);
  throw InputError(fmt::format("'{}' is not a known GPU", name),
                   guess ? fmt::format("did you mean {}?", *guess) : "give its architecture, such as sm_90 or gfx90a");
}

bool Catalog::generic_target_serves(std::string_view target, std::string_view processor) const {
  return matches_any(gpu_table()["generic_targets"][target].texts(), processor);
}

variant::Release Catalog::first_driver(std::string_view gpu) const {
  return variant::parse_release(gpu_table()["first_driver"][gpu].text_or("")).value_or(variant::Release{});
}

int Catalog::runtime_major(variant::Backend backend, const variant::Release& release) const {
  int major = release.major;
  for (const variant::Toolchain& toolchain : toolchains_.get()) {
    if (toolchain.backend != backend || toolchain.hip_version.empty()) continue;
    const variant::Release known = variant::parse_release(toolchain.version).value();
    if (known.major == release.major && known <= release)
      major = variant::parse_release(toolchain.hip_version).value_or(release).major;
  }
  return major;
}

DriverFloor Catalog::driver_floor(const variant::Release& cuda) const {
  // A major release's first driver is the oldest that runs all its minor releases' cubins; the configs know it best.
  for (const variant::Toolchain& toolchain : toolchains_.get()) {
    const bool same_major = toolchain.backend == variant::Backend::cuda &&
                            variant::parse_release(toolchain.version).value().major == cuda.major;
    if (same_major && cuda.minor == 0 && cuda.major >= 11) return {.cuda = cuda, .version = toolchain.minimum_driver};
  }
  return {.cuda = cuda, .version = drivers()[cuda]};
}

variant::Release Catalog::find_driver(std::string_view version) const {
  constexpr std::int64_t oldest_branch = 300;
  if (driver_branch(version) >= oldest_branch) {
    variant::Release supported{.major = 9};
    for (const auto& [release, driver] : drivers()) {
      if (driver_branch(driver) <= driver_branch(version)) supported = release;
    }
    return supported;
  }
  if (const auto release = variant::parse_release(version)) return *release;
  throw InputError(fmt::format("'{}' is not a driver", version),
                   "give one of the two numbers that nvidia-smi shows, such as 13.0 or 580.65.06");
}

bool Catalog::library_is_in(std::string_view group, std::string_view library) const {
  return matches_any(library_table().required(group).texts(), library_stem(library));
}

bool Catalog::is_vendor_library(std::string_view library) const {
  return library_is_in("toolkit", library) || library_is_in("rocm", library);
}

bool Catalog::is_platform_package(std::string_view package) const {
  return matches_any(library_table()["platform_packages"].texts(), package);
}

std::optional<bool> Catalog::package_provides(std::string_view package, std::string_view library) const {
  const std::string stem = library_stem(library);
  const yaml::Node packages = library_table()["packages"];
  for (const yaml::Entry& entry : packages.entries()) {
    if (wildcard_match(entry.key, package)) return matches_any(entry.value.texts(), stem);
  }
  if (matches_any(library_table()["partly_known"][package].texts(), stem)) return true;
  return std::nullopt;
}

bool Catalog::may_define(std::string_view library, std::string_view symbol) const {
  const Strings patterns = library_table()["symbols"][library_stem(library)].texts();
  return patterns.empty() || matches_any(patterns, symbol);
}

Strings Catalog::system_libraries(std::optional<variant::Backend> backend) const {
  Strings patterns;
  for (const variant::Toolchain& toolchain : toolchains_.get()) {
    if (!backend || toolchain.backend == *backend) append(patterns, toolchain.system_libraries);
  }
  return patterns;
}

}  // namespace pkgbuild::audit
