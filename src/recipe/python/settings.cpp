#include "settings.hpp"

#include "pkgbuild/base/regex.hpp"
#include "toml.hpp"

namespace pkgbuild::recipe::python {
namespace {

using yaml::Node;

/// `earlier` and `later` are what the command line has said of the dotted `key`. Lists add up.
Node accumulated(const Node& earlier, const Node& later, const std::string& key) {
  static const Regex list_key(
      R"(\.(?:build-requires|pass-environment|waive|bundle|exclude|test-(?:requires|imports|files)|)"
      R"(conda\.(?:build|host|run|test)|config-settings\..+))");
  if (earlier.is_map() && later.is_map()) {
    std::vector<yaml::Entry> entries = later.entries();
    for (yaml::Entry& entry : entries)
      entry.value = accumulated(earlier[entry.key], entry.value, key + "." + entry.key);
    return yaml::overlaid(earlier, Node::map(entries, later.where()));
  }
  if (earlier.is_null() || earlier.is_map() || later.is_map() || !list_key.full_match(key)) return later;
  std::vector<Node> items = earlier.items();
  std::ranges::copy(later.items(), std::back_inserter(items));
  return Node::list(items, later.where());
}

/// As pip's -C, which takes a key without a value too.
Node config_setting(const std::string& assignment) {
  const std::size_t equals = assignment.find('=');
  if (equals == 0) throw InputError(fmt::format("-C {} is not KEY=VALUE", assignment));
  const Node value = Node::scalar(equals == std::string::npos ? "" : assignment.substr(equals + 1), {"-C"}, true);
  return Node::map({{"config-settings", Node::map({{assignment.substr(0, equals), value}})}});
}

void add_flat(Json& flat, const Node& table, const std::string& prefix) {
  for (const yaml::Entry& entry : table.entries()) {
    if (entry.value.is_map()) {
      add_flat(flat, entry.value, prefix + entry.key + ".");
    } else {
      flat.set(prefix + entry.key, yaml::to_json(entry.value));
    }
  }
}

}  // namespace

Node with_overrides(const Node& table, const Overrides& overrides) {
  static const Regex plain_config_setting(R"((?s)config-settings\.([^"'= ]+=(?![\["{]).*))");
  Node given = Node::map({});
  for (const std::string& each : overrides.project_settings) {
    const auto match = plain_config_setting.full_match(each);
    given = accumulated(given, match ? config_setting((*match)[1]) : parse_assignment(each, "--set"), "");
  }
  for (const std::string& each : overrides.config_settings) given = accumulated(given, config_setting(each), "");
  return yaml::overlaid(overrides.project_table.is_map() ? yaml::overlaid(table, overrides.project_table) : table,
                        given);
}

Json flat_config_settings(const Node& table) {
  Json flat;
  add_flat(flat, table, "");
  return flat;
}

}  // namespace pkgbuild::recipe::python
