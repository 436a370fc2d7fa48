// Reads one variant file.
#include "pkgbuild/variant/config.hpp"

namespace pkgbuild::variant {
namespace {

Axis read_axis(const yaml::Entry& entry) {
  Axis axis{.where = entry.where};
  for (const yaml::Node& item : entry.value.items()) {
    axis.values.push_back(item.is_list() || item.is_map() ? yaml::to_json(item).dump() : item.text_or(""));
    axis.plain = axis.plain && item.is_scalar() && !item.is_quoted();
  }
  return axis;
}

/// One list of keys, or a list of such lists.
std::vector<Strings> read_zip_keys(const yaml::Node& node) {
  std::vector<Strings> groups;
  Strings loose;
  for (const yaml::Node& item : node.items()) {
    if (item.is_scalar()) {
      loose.push_back(item.text());
    } else if (!item.texts().empty()) {
      groups.push_back(item.texts());
    }
  }
  if (!loose.empty() && !groups.empty()) {
    throw InputError(node.where(), "zip_keys mixes keys and lists of keys",
                     "give one list of keys, or only such lists");
  }
  if (!loose.empty()) groups.push_back(loose);
  return groups;
}

PinPatterns read_pin(const yaml::Node& node) {
  if (node.is_scalar()) return {.min_pin = node.text(), .max_pin = node.text()};
  yaml::reject_unknown_keys(node, {"min_pin", "max_pin", "lower_bound", "upper_bound"});
  return {.min_pin = node["min_pin"].text_or(node["lower_bound"].text_or("x.x.x.x.x.x.x")),
          .max_pin = node["max_pin"].text_or(node["upper_bound"].text_or("x"))};
}

}  // namespace

Config config_from_yaml(const yaml::Node& root) {
  Strings extended = root["extend_keys"].texts();
  append(extended, {"ignore_version", "ignore_build_only_deps"});
  Config config{.zip_keys = read_zip_keys(root["zip_keys"])};
  const yaml::Node pins = root["pin_run_as_build"];
  for (const yaml::Entry& pin : pins.entries()) config.pin_run_as_build[pin.key] = read_pin(pin.value);
  for (const yaml::Entry& entry : root.entries()) {
    if (contains({"zip_keys", "extend_keys", "pin_run_as_build"}, entry.key)) continue;
    if (entry.key == "replacements") throw InputError(entry.where, "pkgbuild does not implement `replacements`");
    Axis axis = read_axis(entry);
    if (contains(extended, entry.key)) {
      config.extended[entry.key] = std::move(axis.values);
    } else if (!axis.values.empty()) {
      config.axes[entry.key] = std::move(axis);
    }
  }
  return config;
}

Config load_config(const fs::path& file, const Names& names, Reporter& reporter) {
  const jinja::Context context{.lookup =
                                   [&](std::string_view name) {
                                     const auto found = names.find(name);
                                     return found == names.end() ? std::nullopt : std::optional(found->second);
                                   },
                               .known_names = [&] { return names | std::views::keys | std::ranges::to<Strings>(); }};
  const auto locate = [&](int line) { return Location{.file = file.string(), .line = line}; };
  const Selection selection = select_lines(read_text(file), locate, context, reporter);
  return config_from_yaml(yaml::parse(selection.text, file.string(), {.last_duplicate_wins = true}));
}

Config config_from_values(const std::map<std::string, Strings>& values) {
  Config config;
  for (const auto& [key, list] : values) {
    if (!list.empty()) config.axes[key] = {.values = list};
  }
  return config;
}

std::map<std::string, Strings> parse_variants_flag(std::string_view text) {
  const yaml::Node root = yaml::parse(text, "--variants");
  if (!root.is_map()) {
    throw InputError("--variants takes a YAML map", "for example: --variants '{python: [3.11, 3.12], cuda: True}'");
  }
  std::map<std::string, Strings> values;
  for (const yaml::Entry& entry : root.entries()) values[entry.key] = entry.value.texts();
  return values;
}

}  // namespace pkgbuild::variant
