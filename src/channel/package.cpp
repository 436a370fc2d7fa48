#include "pkgbuild/channel/package.hpp"

#include <algorithm>

#include "declaration.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/version.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "spec/wheel_metadata.hpp"
#include "spec/wheel_variant.hpp"

namespace pkgbuild::channel {
namespace {

/// The metadata of a .tar.bz2 comes first, so reading it does not show that the file was cut short. A whole stream
/// ends with a 48-bit mark, a 32-bit checksum and up to 7 bits of padding.
bool ends_like_bzip2(const fs::path& path) {
  constexpr std::uint64_t end_mark = 0x177245385090;
  constexpr std::uint64_t mark_bits = (std::uint64_t{1} << 48U) - 1;
  constexpr std::size_t tail_size = 11;
  constexpr std::size_t mark_size = 7;
  const File file = File::open_to_read(path);
  if (file.size() < tail_size) return false;
  std::uint64_t bits = 0;
  for (const char byte : file.read_at(file.size() - tail_size, mark_size)) {
    bits = bits << 8U | static_cast<unsigned char>(byte);
  }
  for (unsigned padding = 0; padding < 8; ++padding) {
    if ((bits >> padding & mark_bits) == end_mark) return true;
  }
  return false;
}

/// Packages from before 2016 have no `subdir`.
std::string subdir_of(const Json& index) {
  if (index.contains("subdir")) return index["subdir"].string();
  const std::string arch = index["arch"].string_or("");
  if (arch.empty()) return "noarch";
  const StringMap short_names{{"x86", "32"}, {"x86_64", "64"}};
  return fmt::format("{}-{}", index["platform"].string_or(""), value_or(short_names, arch, arch));
}

void check_conda_record(const spec::Record& record) {
  static const Regex word(R"(\w[\w.+!=-]*)");
  const auto require = [](bool valid, std::string_view key, std::string_view value) {
    if (!valid) throw InputError(fmt::format("info/index.json has no valid {}: '{}'", key, value));
  };
  require(word.full_match(record.name).has_value(), "name", record.name);
  require(word.full_match(record.version) && spec::is_version(record.version), "version", record.version);
  require(word.full_match(record.build).has_value(), "build", record.build);
  require(is_subdir(record.subdir), "subdir", record.subdir);
}

/// Other tools' packages may hold anything here, and are packages all the same.
Json object_or_null(const std::string& text) {
  try {
    Json json = Json::parse(text, "");
    return json.is_object() ? json : Json();
  } catch (const InputError&) {
    return {};
  }
}

Json conda_declaration(const Json& index, const Json& hash_input) {
  Declaration declaration = declaration_from_json(index[declaration_key]);
  if (declaration.variant.empty() && !hash_input.is_null()) declaration.variant = declared_variant(hash_input);
  return to_json(declaration);
}

void read_conda_package(Package& package, archive::Format format) {
  if (format == archive::Format::tar_bz2 && !ends_like_bzip2(package.path)) {
    throw InputError("the file is cut short, or is not compressed with bzip2");
  }
  const StringMap info =
      archive::read_info(package.path, {"info/index.json", "info/run_exports.json", "info/hash_input.json"});
  if (!info.contains("info/index.json")) throw InputError("the package has no info/index.json");
  package.index = Json::parse(info.at("info/index.json"), "info/index.json");
  package.run_exports = Json::parse(value_or(info, "info/run_exports.json", "{}"), "info/run_exports.json");
  package.record = spec::record_from_json(package.index);
  package.record.subdir = subdir_of(package.index);
  package.record.file_name = package.record.stem() + std::string(archive::extension(format));
  check_conda_record(package.record);
  package.declaration = conda_declaration(package.index, object_or_null(value_or(info, "info/hash_input.json")));
}

/// The GPUs that load all its code, each with the oldest driver for that. Null if no report tells.
Json audited_gpus(const Json& report) {
  Json gpus;
  for (const Json& gpu : report["gpus"].is_array() ? report["gpus"].array() : Json::Array()) {
    if (gpu["covered"] != gpu["containers"] || !gpu["architecture"].is_string()) continue;
    gpus.set(gpu["architecture"].string(), gpu["driver_floor"]["cuda"]);
  }
  return gpus;
}

void read_wheel(Package& package) {
  package.record = record_of_wheel(package.path.filename().string());
  constexpr std::string_view audit_file = "pkgbuild/audit.json";
  const auto name_in_dist_info = [](std::string_view path) {
    const std::size_t slash = path.find('/');
    return path.substr(0, slash).ends_with(".dist-info") ? path.substr(slash + 1) : "";
  };
  StringMap found;
  const auto is_wanted = [&](std::string_view path) {
    const std::string_view name = name_in_dist_info(path);
    return name == "METADATA" || name == wheel_declaration_file || name == spec::variant_file || name == audit_file;
  };
  bool is_ambiguous = false;
  for (auto& [path, contents] : archive::read_members(package.path, is_wanted)) {
    is_ambiguous |= !found.emplace(name_in_dist_info(path), std::move(contents)).second;
  }
  if (is_ambiguous || !found.contains("METADATA"))
    throw InputError("the wheel must have exactly one .dist-info/METADATA");
  package.metadata = found.at("METADATA");
  const auto metadata = spec::WheelMetadata::parse(package.metadata);
  const std::string name = metadata.first("name");
  const std::string version = metadata.first("version");
  if (spec::normalize_project_name(name) != package.record.name ||
      spec::compare_python_versions(version, package.record.version) != 0) {
    throw InputError(fmt::format("the wheel's METADATA says '{} {}', unlike its file name", name, version));
  }
  package.record.depends = metadata.all("requires-dist");
  package.declaration = to_json(declaration_from_json(object_or_null(value_or(found, wheel_declaration_file))));
  if (Json gpus = audited_gpus(object_or_null(value_or(found, audit_file))); !gpus.is_null()) {
    package.machines.set("gpus", std::move(gpus));
  }
  const std::string label = spec::parse_wheel_name(package.record.file_name).variant;
  if (label.empty()) return;
  const Json variant = object_or_null(value_or(found, spec::variant_file));
  if (spec::variant_label(variant, std::string(spec::variant_file)) != label) {
    throw InputError(fmt::format("the wheel's {} has another label than its file name", spec::variant_file));
  }
  package.machines.set("variant", spec::merge_variants({variant}));
}

}  // namespace

Package read_package(const fs::path& file) {
  Package package{.path = file};
  try {
    const auto format = archive::package_format(file);
    if (!fs::is_regular_file(file)) throw InputError("no such file");
    if (!format) throw InputError("not a package", "the name must end in .tar.bz2, .conda or .whl");
    if (*format == archive::Format::wheel) {
      read_wheel(package);
    } else {
      read_conda_package(package, *format);
    }
  } catch (const InputError& error) {
    if (error.where().file == file.string()) throw;
    const std::string place = error.where().file.empty() ? "" : to_string(error.where()) + ": ";
    throw InputError({.file = file.string()}, place + error.what(), error.hint());
  }
  const Checksums sums = checksums(file);
  package.record.sha256 = sums.sha256;
  package.record.md5 = sums.md5;
  package.record.size = sums.size;
  return package;
}

spec::Record record_of_wheel(std::string_view file_name) {
  const spec::WheelName wheel = spec::parse_wheel_name(file_name);
  const std::string_view digits = std::string_view(wheel.build).substr(0, wheel.build.find_first_not_of("0123456789"));
  return {.name = spec::normalize_project_name(wheel.name),
          .version = wheel.version,
          .build = std::string(trim(join({wheel.python, wheel.abi, wheel.platform, wheel.variant}, "-"), "-")),
          .build_number = parse_integer(digits).value_or(0),
          .subdir = std::string(wheel_subdir),
          .file_name = std::string(file_name)};
}

bool is_wheel(const spec::Record& record) {
  return record.subdir == wheel_subdir;
}

std::string path_in_channel(const spec::Record& record) {
  return record.subdir + "/" + record.file_name;
}

bool is_subdir(std::string_view name) {
  static const Regex platform("noarch|(linux|osx|win|freebsd|zos|emscripten|wasi)-[a-z0-9_]+");
  return platform.full_match(name).has_value();
}

}  // namespace pkgbuild::channel
