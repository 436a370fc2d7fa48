#include "pkgbuild/spec/record.hpp"

#include <array>

namespace pkgbuild::spec {
namespace {

constexpr std::array<std::pair<const char*, Strings RunExports::*>, 5> export_kinds{{
    {"weak", &RunExports::weak},
    {"strong", &RunExports::strong},
    {"noarch", &RunExports::noarch},
    {"weak_constrains", &RunExports::weak_constrains},
    {"strong_constrains", &RunExports::strong_constrains},
}};

constexpr std::array<std::pair<const char*, std::string Record::*>, 11> text_fields{{
    {"name", &Record::name},
    {"version", &Record::version},
    {"build", &Record::build},
    {"subdir", &Record::subdir},
    {"noarch", &Record::noarch},
    {"track_features", &Record::track_features},
    {"python_site_packages_path", &Record::site_packages},
    {"fn", &Record::file_name},
    {"url", &Record::url},
    {"sha256", &Record::sha256},
    {"md5", &Record::md5},
}};

}  // namespace

Json to_json(const RunExports& exports) {
  Json json = Json::Object{};
  for (const auto& [key, kind] : export_kinds) {
    if (!(exports.*kind).empty()) json.set(key, exports.*kind);
  }
  return json;
}

RunExports run_exports_from_json(const Json& json) {
  if (json.is_array()) return {.weak = json.strings()};
  RunExports exports;
  for (const auto& [key, kind] : export_kinds) exports.*kind = json[key].strings();
  return exports;
}

std::string Record::stem() const {
  return fmt::format("{}-{}-{}", name, version, build);
}

Json to_json(const Record& record) {
  Json json = Json::Object{{"build_number", record.build_number}, {"depends", record.depends}};
  for (const auto& [key, field] : text_fields) {
    if (!(record.*field).empty()) json.set(key, record.*field);
  }
  if (!record.constrains.empty()) json.set("constrains", record.constrains);
  if (record.timestamp != 0) json.set("timestamp", record.timestamp);
  if (record.size != 0) json.set("size", record.size);
  return json;
}

Record record_from_json(const Json& json) {
  Record record{.build_number = json["build_number"].integer_or(0),
                .depends = json["depends"].strings(),
                .constrains = json["constrains"].strings(),
                .timestamp = json["timestamp"].integer_or(0),
                .size = static_cast<std::uint64_t>(json["size"].integer_or(0))};
  for (const auto& [key, field] : text_fields) record.*field = json[key].string_or("");
  if (json["noarch"] == Json(true)) record.noarch = "generic";
  return record;
}

std::string name_of(std::string_view match_spec) {
  std::string_view text = trim(match_spec);
  text = text.substr(0, text.find_first_of(" \t=<>!~[(;"));
  if (const auto channel_end = text.rfind("::"); channel_end != std::string_view::npos) {
    text.remove_prefix(channel_end + 2);
  }
  return std::string(text);
}

std::string_view native_subdir() {
#if defined(__aarch64__)
  return "linux-aarch64";
#elif defined(__powerpc64__)
  return "linux-ppc64le";
#else
  return "linux-64";
#endif
}

}  // namespace pkgbuild::spec
