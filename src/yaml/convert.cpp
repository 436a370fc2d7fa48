#include <yaml-cpp/emitter.h>

#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::yaml {
namespace {

void emit(YAML::Emitter& out, const Node& node) {
  switch (node.kind()) {
    case Node::Kind::null:
      out << YAML::Null;
      break;
    case Node::Kind::scalar:
      if (node.is_quoted()) out << YAML::DoubleQuoted;
      out << node.text();
      break;
    case Node::Kind::list:
      if (node.items().empty()) out << YAML::Flow;
      out << YAML::BeginSeq;
      for (const Node& item : node.items()) emit(out, item);
      out << YAML::EndSeq;
      break;
    case Node::Kind::map:
      if (node.entries().empty()) out << YAML::Flow;
      out << YAML::BeginMap;
      for (const Entry& entry : node.entries()) emit(out << YAML::Key << entry.key << YAML::Value, entry.value);
      out << YAML::EndMap;
      break;
  }
}

/// Whether some YAML reader would take the plain text for a number, date, boolean or null.
bool looks_typed(std::string_view text) {
  static const Regex typed(
      R"((?i)[-+]?[\d.][\d._:+exobtz -]*|0x[\da-f_]+|[-+]?\.(inf|nan)|true|false|yes|no|on|off|null|[yn~=]|)");
  return typed.full_match(text).has_value();
}

}  // namespace

std::string dump(const Node& node) {
  YAML::Emitter out;
  emit(out, node);
  return std::string(out.c_str()) + "\n";
}

Node from_json(const Json& value) {
  if (value.is_null()) return {};
  if (value.is_string()) return Node::scalar(value.string(), {}, looks_typed(value.string()));
  if (value.is_array()) {
    std::vector<Node> items;
    for (const Json& item : value.array()) items.push_back(from_json(item));
    return Node::list(std::move(items));
  }
  if (!value.is_object()) return Node::scalar(value.dump());
  std::vector<Entry> entries;
  for (const auto& [key, item] : value.object()) entries.push_back({.key = key, .value = from_json(item)});
  return Node::map(std::move(entries));
}

Json to_json(const Node& node) {
  if (node.is_null()) return {};
  if (node.is_scalar()) return node.text();
  if (node.is_list()) {
    Json::Array items;
    for (const Node& item : node.items()) items.push_back(to_json(item));
    return items;
  }
  Json::Object members;
  for (const Entry& entry : node.entries()) members.emplace(entry.key, to_json(entry.value));
  return members;
}

}  // namespace pkgbuild::yaml
