#include "registration.hpp"

#include <algorithm>

#include "../../declaration.hpp"
#include "../../requirement.hpp"
#include "pkgbuild/archive/read.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "spec/wheel_metadata.hpp"

namespace pkgbuild::channel::anaconda {
namespace {

/// Those of `keys` that `from` lacks become null.
Json pick(const Json& from, const Strings& keys) {
  Json picked = Json::Object{};
  for (const std::string& key : keys) picked.set(key, from[key]);
  return picked;
}

Json or_null(const std::string& text, std::string_view meaning_none = "") {
  return text == meaning_none ? Json() : Json(text);
}

Json package_body(Json attributes, const std::string& name, const Json& type, bool is_public) {
  attributes.set("name", name);
  attributes.set("package_types", Json::Array{type});
  attributes.set("license", Json::Object{{"name", attributes["license"]},
                                         {"url", attributes["license_url"]},
                                         {"family", attributes["license_family"]}});
  return Json::Object{{"public", is_public}, {"publish", false}, {"public_attrs", attributes}};
}

Json release_body(Json attributes, const std::string& version) {
  attributes.set("version", version);
  attributes.set("requirements", Json::Array{});
  attributes.set("announce", nullptr);
  return attributes;
}

/// The site only shows these; installers go by `attrs`.
Json conda_dependency(const std::string& dependency) {
  const std::size_t space = dependency.find(' ');
  Json specs = Json::Array{};
  if (space != std::string::npos) {
    std::string version = dependency.substr(space + 1);
    if (version.ends_with('*')) version.pop_back();
    const std::string operation = version.substr(0, version.find_first_not_of("=<>"));
    specs.push_back(Strings{operation.empty() ? "==" : operation, version.substr(operation.size())});
  }
  return Json::Object{{"name", dependency.substr(0, space)}, {"specs", specs}};
}

Json conda_attributes(const Package& package, bool has_prefix) {
  const std::string platform = package.index["platform"].string_or("None");
  const std::string system = value_or({{"osx", "darwin"}, {"win", "win32"}}, platform, platform);
  Json attributes =
      Json::Object{{"operatingsystem", or_null(system, "None")},
                   {"machine", package.index["arch"]},
                   {"target-triplet", fmt::format("{}-any-{}", package.index["arch"].string_or("None"), system)},
                   {"has_prefix", has_prefix},
                   {"subdir", package.record.subdir}};
  for (const auto& [key, value] : package.index.object()) {
    if (key != "name" && key != "version") attributes.set(key, value);
  }
  return attributes;
}

void describe_conda(Registration& registration, const Package& package, bool is_private) {
  const StringMap info = archive::read_info(package.path, {"info/about.json", "info/has_prefix"});
  const Json about = Json::parse(value_or(info, "info/about.json", "{}"), package.path.string() + ":info/about.json");
  Json common =
      pick(about, {"dev_url", "doc_url", "home", "license", "license_family", "license_url", "source_git_url"});
  for (const char* key : {"description", "summary"}) common.set(key, about[key].is_null() ? Json("") : about[key]);
  registration.package = package_body(common, package.record.name, "conda", !is_private);

  common.set("home_page", about["home"]);
  common.set("source_git_tag", about["source_git_tag"]);
  common.set("icon", nullptr);
  registration.release = release_body(common, package.record.version);

  Json depends = Json::Array{};
  for (const std::string& dependency : package.record.depends) depends.push_back(conda_dependency(dependency));
  registration.stage = Json::Object{{"distribution_type", "conda"},
                                    {"description", nullptr},
                                    {"attrs", conda_attributes(package, info.contains("info/has_prefix"))},
                                    {"dependencies", Json::Object{{"depends", depends}}}};
}

Json wheel_dependencies(const Strings& requirements) {
  static const Regex extra(R"(extra\s*==\s*['"]([^'"]*)['"])");
  Json::Array depends;
  std::map<std::string, std::map<std::string, Json>> groups;
  for (const std::string& text : requirements) {
    const Requirement requirement = Requirement::parse(text);
    Json specs = Json::Array{};
    for (const auto& [operation, version] : requirement.clauses) specs.push_back(Strings{operation, version});
    const Json item = Json::Object{{"name", requirement.name}, {"specs", specs}};
    if (requirement.marker.empty()) {
      depends.push_back(item);
    } else if (const auto match = extra.full_match(requirement.marker)) {
      groups["extras"][(*match)[1]].push_back(item);
    } else {
      groups["environments"][requirement.marker].push_back(item);
    }
  }
  std::ranges::stable_sort(depends, {}, [](const Json& item) { return item["name"].string(); });
  Json dependencies = Json::Object{{"has_dep_errors", false}, {"depends", depends}};
  for (const char* kind : {"extras", "environments"}) {
    Json list = Json::Array{};
    for (const auto& [name, items] : groups[kind]) list.push_back(Json::Object{{"name", name}, {"depends", items}});
    dependencies.set(kind, list);
  }
  return dependencies;
}

void describe_wheel(Registration& registration, const Package& package, bool is_private) {
  const spec::Record& record = registration.file.record;
  const auto metadata = spec::WheelMetadata::parse(package.metadata);
  const spec::WheelName wheel = spec::parse_wheel_name(record.file_name);
  registration.package = package_body(
      Json::Object{{"summary", metadata.first("summary")}, {"license", or_null(metadata.first("license"))}},
      record.name, "pypi", !is_private);
  registration.release = release_body(Json::Object{{"description", std::string(trim(metadata.first("description")))},
                                                   {"home_page", or_null(metadata.first("home-page"))}},
                                      record.version);
  registration.stage =
      Json::Object{{"distribution_type", "pypi"},
                   {"description", nullptr},
                   {"attrs", Json::Object{{"build_no", wheel.build.empty() ? Json(0) : Json(wheel.build)},
                                          {"python_version", wheel.python},
                                          {"abi", or_null(wheel.abi, "none")},
                                          {"packagetype", "bdist_wheel"}}},
                   {"dependencies", wheel_dependencies(record.depends)}};
}

/// The reverse of `wheel_dependencies`, without the markers.
Strings wheel_requirements(const Json& dependencies) {
  Strings requirements;
  const auto add = [&](const Json& group) {
    for (const Json& item : group["depends"].array()) {
      Strings clauses;
      for (const Json& clause : item["specs"].array()) clauses.push_back(join(clause.strings(), ""));
      requirements.push_back(item["name"].string() + join(clauses, ","));
    }
  };
  add(dependencies);
  for (const char* kind : {"extras", "environments"}) std::ranges::for_each(dependencies[kind].array(), add);
  return requirements;
}

/// Old files have the text "None" for a checksum.
std::string checksum(const Json& value, std::size_t length) {
  const std::string text = value.string_or("");
  return text.size() == length ? text : "";
}

}  // namespace

StoredFile place_of(const Package& package) {
  if (!is_wheel(package.record)) return {.record = package.record, .basename = path_in_channel(package.record)};
  StoredFile file{.record = package.record, .basename = package.record.file_name};
  const auto metadata = spec::WheelMetadata::parse(package.metadata);
  file.record.name = metadata.first("name");
  file.record.version = metadata.first("version");
  return file;
}

Registration describe_package(const Package& package, const Strings& labels, bool is_private) {
  Registration registration{.file = place_of(package)};
  registration.file.labels = labels;
  if (is_wheel(package.record)) {
    describe_wheel(registration, package, is_private);
  } else {
    describe_conda(registration, package, is_private);
  }
  if (!package.declaration.is_null()) registration.stage.member("attrs").set(declaration_key, package.declaration);
  return registration;
}

Registration describe_stored(const StoredFile& file, const Json& record, const Json& package, const Json& release) {
  const Json type = is_wheel(file.record) ? "pypi" : "conda";
  const Strings common{"description", "dev_url",        "doc_url",     "home",          "license",
                       "summary",     "license_family", "license_url", "source_git_url"};
  // In doubt private: that can be undone.
  const bool is_public = package["public"] == Json(true);
  Registration registration{.file = file,
                            .package = package_body(pick(package, common), file.record.name, type, is_public),
                            .release = release_body(pick(release, common), file.record.version),
                            .stage = pick(record, {"attrs", "dependencies", "description"})};
  registration.release.set("home_page", release["home_page"]);
  registration.stage.set("distribution_type", type);
  return registration;
}

std::optional<StoredFile> read_file_record(const std::string& name, const Json& record) {
  constexpr std::size_t sha256_length = 64;
  constexpr std::size_t md5_length = 32;
  const fs::path basename = record["basename"].string();
  const auto format = archive::package_format(basename);
  if (!format) return std::nullopt;

  StoredFile file{.labels = (record.contains("labels") ? record["labels"] : record["channels"]).strings(),
                  .basename = basename};
  if (*format == archive::Format::wheel) {
    file.record = record_of_wheel(basename.filename().native());
    file.record.depends = wheel_requirements(record["dependencies"]);
  } else {
    if (!record["attrs"].is_object()) throw InputError(fmt::format("{} has no attrs", file.basename));
    file.record = spec::record_from_json(record["attrs"]);
    file.record.file_name = basename.filename();
    if (basename.has_parent_path()) file.record.subdir = basename.parent_path();
  }
  file.declaration = to_json(declaration_from_json(record["attrs"][declaration_key]));
  file.record.name = name;
  file.record.version = record["version"].string();
  file.record.sha256 = checksum(record["sha256"], sha256_length);
  file.record.md5 = checksum(record["md5"], md5_length);
  file.record.size = static_cast<std::uint64_t>(record["size"].integer());
  const auto time = parse_time(record["upload_time"].string());
  if (!time) throw InputError(fmt::format("{} has no valid upload_time", file.basename));
  file.uploaded = *time;
  return file;
}

}  // namespace pkgbuild::channel::anaconda
