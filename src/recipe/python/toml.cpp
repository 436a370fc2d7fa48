#include "toml.hpp"

#include <fmt/ostream.h>

#include <toml++/toml.h>

namespace pkgbuild::recipe::python {
namespace {

Location locate(const toml::source_region& region, const std::string& origin) {
  return {origin, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

toml::table parse(std::string_view text, const std::string& origin) {
  try {
    return toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw InputError(locate(error.source(), origin), fmt::format("malformed TOML: {}", error.description()));
  }
}

std::string scalar_text(const toml::node& node) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* number = node.as_floating_point()) return fmt::to_string(number->get());
  return fmt::to_string(fmt::streamed(toml::node_view<const toml::node>(node)));
}

Json to_json(const toml::node& node) {
  if (const auto* table = node.as_table()) {
    Json::Object object;
    for (const auto& [key, value] : *table) object.emplace(key.str(), to_json(value));
    return object;
  }
  if (const auto* array = node.as_array()) {
    Json::Array items;
    for (const toml::node& item : *array) items.push_back(to_json(item));
    return items;
  }
  if (const auto* value = node.as_boolean()) return value->get();
  if (const auto* value = node.as_integer()) return value->get();
  if (const auto* value = node.as_floating_point()) return value->get();
  return scalar_text(node);
}

yaml::Node to_tree(const toml::node& node, const std::string& origin) {
  const Location where = locate(node.source(), origin);
  if (const auto* table = node.as_table()) {
    std::vector<yaml::Entry> entries;
    for (const auto& [key, value] : *table) {
      entries.push_back({std::string(key.str()), to_tree(value, origin), locate(key.source(), origin)});
    }
    return yaml::Node::map(std::move(entries), where);
  }
  if (const auto* array = node.as_array()) {
    std::vector<yaml::Node> items;
    for (const toml::node& item : *array) items.push_back(to_tree(item, origin));
    return yaml::Node::list(std::move(items), where);
  }
  return yaml::Node::scalar(scalar_text(node), where, node.is_string());
}

}  // namespace

Json parse_toml(std::string_view text, const std::string& origin) {
  return to_json(parse(text, origin));
}

yaml::Node parse_toml_tree(std::string_view text, const std::string& origin) {
  return to_tree(parse(text, origin), origin);
}

yaml::Node with_assignment(const yaml::Node& table, std::string_view assignment, const std::string& origin) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw InputError(fmt::format("{} {} is not KEY=VALUE", origin, assignment));
  std::string value(trim(assignment.substr(equals + 1)));
  if (value.find_first_of("[{\"") != 0) value = Json(value).dump();
  return yaml::overlaid(table, parse_toml_tree(fmt::format("{}={}", assignment.substr(0, equals), value), origin));
}

}  // namespace pkgbuild::recipe::python
