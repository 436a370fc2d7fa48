// Finds and reads the files of configs/.
#include <algorithm>

#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/variant/toolchain.hpp"
#include "pkgbuild/variant/toolchain_architecture.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::variant {
namespace {

constexpr std::int64_t config_format = 1;

/// The files of each release: ours first, then those that override it.
using ConfigFiles = std::map<Release, std::vector<fs::path>>;

ConfigFiles find_configs(Backend backend, const std::vector<fs::path>& user_folders) {
  std::vector<fs::path> folders = {data_folder() / "configs"};
  folders.insert(folders.end(), user_folders.begin(), user_folders.end());
  ConfigFiles found;
  for (const fs::path& folder : folders) {
    if (backend == Backend::cpu) {
      if (fs::exists(folder / "cpu.yaml")) found[{}].push_back(folder / "cpu.yaml");
      continue;
    }
    std::error_code missing;
    for (const fs::path& file : fs::directory_iterator(folder / backend_name(backend), missing)) {
      const std::string name = file.stem();
      if ((file.extension() != ".yaml" && file.extension() != ".yml") || name.starts_with('.')) continue;
      const auto release = parse_release(name);
      if (!release || to_string(*release) != name) {
        throw InputError({.file = file}, "a config is named for its release", "rename it like 12.6.yaml");
      }
      found[*release].push_back(file);
    }
  }
  return found;
}

std::string read_version(const yaml::Node& node) {
  static const Regex version(R"(\d{1,4}(\.\d{1,4})*)");
  if (!version.full_match(node.text())) {
    throw InputError(node.where(), fmt::format("'{}' is not a version number", node.text()));
  }
  return node.text();
}

bool belongs_to(Backend backend, const std::string& architecture) {
  return backend == (is_amd_architecture(architecture) ? Backend::rocm : Backend::cuda);
}

Strings read_architectures(const yaml::Node& node, Backend backend) {
  Strings names = parse_architectures(join(node.texts(), ","), node.where());
  for (const std::string& name : names) {
    if (!belongs_to(backend, name)) {
      throw InputError(node.where(), fmt::format("{} is not for {}", name, backend_name(backend)));
    }
  }
  return names;
}

bool reads_as_image(const yaml::Node& toolkit) {
  if (toolkit.text() != "conda" && toolkit.text() != "image") {
    throw InputError(toolkit.where(), fmt::format("toolkit is '{}'", toolkit.text()), "write conda or image");
  }
  return toolkit.text() == "image";
}

void apply_file(Toolchain& toolchain, const fs::path& file) {
  const yaml::Node config = yaml::load(file);
  if (config["format"].integer_or(config_format) > config_format) {
    throw InputError(config["format"].where(), "this config is for a later release of pkgbuild");
  }
  yaml::reject_unknown_keys(
      config, {"format", "toolkit", "image", "dockerfile", "host_compiler", "glibc", "supported_architectures",
               "default_architectures", "minimum_driver", "bundled_driver", "system_libraries"});
  for (const auto& [key, value, where] : config.entries()) {
    if (key == "toolkit") toolchain.from_image = reads_as_image(value);
    if (key == "image") toolchain.image = value.text_or("");
    if (key == "dockerfile") toolchain.dockerfile = value.text();
    if (key == "host_compiler") toolchain.host_compiler = read_version(value);
    if (key == "glibc") toolchain.glibc = read_version(value);
    if (key == "minimum_driver") toolchain.minimum_driver = read_version(value);
    if (key == "bundled_driver") toolchain.bundled_driver = read_version(value);
    if (key == "system_libraries") toolchain.system_libraries = value.texts();
    if (key == "supported_architectures") {
      toolchain.supported_architectures = read_architectures(value, toolchain.backend);
    }
    if (key == "default_architectures") toolchain.default_architectures = read_architectures(value, toolchain.backend);
  }
  toolchain.file = file;
}

void require_buildable(const Toolchain& toolchain, const Strings& architectures, const Location& where) {
  for (const std::string& name : architectures) {
    if (contains(toolchain.supported_architectures, replace_all(amd_processor(name), "compute_", "sm_"))) continue;
    throw InputError(where, fmt::format("{} cannot build {}", label(toolchain), name),
                     "it builds " + join(toolchain.supported_architectures, ", "));
  }
}

Toolchain load_toolchain(Backend backend, const Release& release, const std::vector<fs::path>& files) {
  Toolchain toolchain{.backend = backend, .version = backend == Backend::cpu ? "" : to_string(release)};
  for (const fs::path& file : files) apply_file(toolchain, file);
  const auto require = [&](bool present, std::string_view key) {
    if (!present) throw InputError({.file = toolchain.file}, fmt::format("the config lacks '{}'", key));
  };
  require(!toolchain.host_compiler.empty(), "host_compiler");
  require(!toolchain.glibc.empty(), "glibc");
  require(!toolchain.from_image || !toolchain.image.empty(), "image");
  require(backend == Backend::cpu || !toolchain.supported_architectures.empty(), "supported_architectures");
  require(backend == Backend::cpu || !toolchain.default_architectures.empty(), "default_architectures");
  if (backend == Backend::rocm && !toolchain.from_image) {
    throw InputError({.file = toolchain.file}, "ROCm comes only from an image", "write 'toolkit: image'");
  }
  require_buildable(toolchain, toolchain.default_architectures, {.file = toolchain.file});
  if (toolchain.dockerfile.empty()) toolchain.dockerfile = toolchain.from_image ? "vendor" : "base";
  return toolchain;
}

Toolchain find_toolchain(Backend backend, std::string_view version, const std::vector<fs::path>& user_folders) {
  const ConfigFiles configs = find_configs(backend, user_folders);
  const auto release = backend == Backend::cpu ? Release{} : parse_release(version);
  if (release && configs.contains(*release)) return load_toolchain(backend, *release, configs.at(*release));
  Strings known;
  for (const auto& [each, files] : configs) known.push_back(to_string(each));
  throw InputError(
      fmt::format("there is no config for {}", label({.backend = backend, .version{version}})),
      fmt::format("choose among {}, or add {}/VERSION.yaml to {}", join(known, ", "), backend_name(backend),
                  user_folders.empty() ? "your configs" : user_folders.back().string()));
}

}  // namespace

std::vector<Toolchain> list_toolchains(const std::vector<fs::path>& user_folders) {
  std::vector<Toolchain> toolchains;
  for (const Backend backend : {Backend::cpu, Backend::cuda, Backend::rocm}) {
    for (const auto& [release, files] : find_configs(backend, user_folders)) {
      toolchains.push_back(load_toolchain(backend, release, files));
    }
  }
  return toolchains;
}

Target select_target(Backend backend, std::string_view version, std::string_view architectures,
                     const std::vector<fs::path>& user_folders) {
  Target target{.toolchain = find_toolchain(backend, version, user_folders)};
  const Strings named = parse_architectures(architectures);
  if (named.empty() || backend == Backend::cpu) {
    target.architectures = target.toolchain.default_architectures;
    return target;
  }
  // One list may serve both vendors, but each toolkit must find something in it.
  std::ranges::copy_if(named, std::back_inserter(target.architectures),
                       [&](const std::string& name) { return belongs_to(backend, name); });
  require_buildable(target.toolchain, target.architectures.empty() ? named : target.architectures, {});
  target.architectures_requested = true;
  return target;
}

}  // namespace pkgbuild::variant
