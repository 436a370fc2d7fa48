#include <nlohmann/json.hpp>

#include "pkgbuild/base/files.hpp"
#include "pkgbuild/base/json.hpp"

namespace pkgbuild {
namespace {

constexpr int max_depth = 200;

Json from_library(nlohmann::json& value, std::string_view origin, int depth) {
  if (depth > max_depth) {
    throw InputError({.file = std::string(origin)}, fmt::format("JSON is nested deeper than {} levels", max_depth));
  }
  if (value.is_string()) return std::move(value.get_ref<std::string&>());
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<std::int64_t>();
  if (value.is_number()) return value.get<double>();
  if (value.is_array()) {
    Json::Array items;
    items.reserve(value.size());
    for (nlohmann::json& item : value) items.push_back(from_library(item, origin, depth + 1));
    return items;
  }
  if (value.is_null()) return {};
  Json::Object members;
  for (auto& [key, item] : value.get_ref<nlohmann::json::object_t&>()) {
    members.emplace_hint(members.end(), key, from_library(item, origin, depth + 1));
  }
  return members;
}

nlohmann::json to_library(const Json& value) {
  if (value.is_string()) return value.string();
  if (value.is_bool()) return value.boolean();
  if (value.is_integer()) return value.integer();
  if (value.is_number()) return value.number();
  if (value.is_array()) {
    nlohmann::json::array_t items;
    for (const Json& item : value.array()) items.push_back(to_library(item));
    return items;
  }
  if (value.is_null()) return nullptr;
  nlohmann::json::object_t members;
  for (const auto& [key, item] : value.object()) members.emplace_hint(members.end(), key, to_library(item));
  return members;
}

}  // namespace

Json Json::parse(std::string_view text, std::string_view origin) {
  try {
    nlohmann::json parsed = nlohmann::json::parse(text.begin(), text.end());
    return from_library(parsed, origin, 0);
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    const std::string_view cause = message.substr(message.find(']') + 2, 200);
    throw InputError({.file = std::string(origin)}, fmt::format("malformed JSON: {}", cause));
  }
}

Json Json::load(const fs::path& file) {
  return parse(read_file(file), file.string());
}

std::string Json::dump(int indent) const {
  return to_library(*this).dump(indent, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace pkgbuild
