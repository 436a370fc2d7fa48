#include "values.hpp"

#include <algorithm>

#include "pkgbuild/nightly/settings.hpp"

namespace pkgbuild::nightly {

std::size_t read_choice(const yaml::Node& node, const Strings& choices) {
  const auto found = std::ranges::find(choices, node.text());
  if (found == choices.end()) {
    throw InputError(node.where(), fmt::format("unknown value '{}'", node.text()),
                     fmt::format("use one of {}", join(choices, ", ")));
  }
  return static_cast<std::size_t>(found - choices.begin());
}

std::int64_t read_number(const yaml::Node& node, std::int64_t least, std::int64_t most) {
  const auto number = parse_integer(node.text());
  if (!number || *number < least || *number > most) {
    throw InputError(node.where(), fmt::format("'{}' is no whole number from {} to {}", node.text(), least, most));
  }
  return *number;
}

std::string read_name(const yaml::Node& node) {
  const std::string& name = node.text();
  if (name.empty() || name != as_name(name)) {
    throw InputError(node.where(), fmt::format("'{}' cannot be a name", name),
                     "use letters, digits, '.', '_' and '-', and start with a letter or digit");
  }
  return name;
}

fs::path read_path(const yaml::Node& node, const fs::path& folder) {
  std::error_code error;
  fs::path path = fs::canonical(folder / node.text(), error);
  if (error || node.text().empty()) {
    throw InputError(node.where(), fmt::format("'{}' does not exist", node.text()),
                     fmt::format("paths are relative to the plan's folder, {}", folder.string()));
  }
  return path;
}

std::string as_name(std::string_view text) {
  std::string name;
  for (const char letter : text) {
    const bool alphanumeric =
        (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9');
    name += alphanumeric || (!name.empty() && (letter == '.' || letter == '-')) ? letter : '_';
  }
  return name;
}

void allow_settings_and(const yaml::Node& map, Strings keys) {
  append(keys, setting_keys());
  yaml::reject_unknown_keys(map, keys);
}

}  // namespace pkgbuild::nightly
