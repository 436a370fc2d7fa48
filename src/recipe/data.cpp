// Data files as Jinja values.
#include <charconv>

#include "front_end.hpp"
#include "pkgbuild/base/regex.hpp"
#include "python/toml.hpp"

namespace pkgbuild::recipe {
namespace {

jinja::Value plain_scalar(const std::string& text) {
  static const Regex real(R"(-?\d+\.\d+)");
  if (real.full_match(text)) {
    double number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return jinja::Value::real(number, text);
  }
  return plain_value(text);
}

jinja::Value to_value(const yaml::Node& node) {
  if (node.is_null()) return {};
  if (node.is_scalar()) return node.is_quoted() ? node.text() : plain_scalar(node.text());
  if (node.is_list()) return node.items() | std::views::transform(to_value) | std::ranges::to<jinja::List>();
  jinja::Dict entries;
  for (const yaml::Entry& entry : node.entries()) entries.emplace_back(entry.key, to_value(entry.value));
  return entries;
}

}  // namespace

jinja::Value plain_value(const std::string& text) {
  if (lower(text) == "true" || lower(text) == "false") return lower(text) == "true";
  const auto number = parse_integer(text);
  return number && std::to_string(*number) == text ? jinja::Value(*number) : jinja::Value(text);
}

jinja::Value parse_data(std::string_view text, std::string_view format, const std::string& origin) {
  const std::string name = lower(format);
  if (name == "json") return jinja::Value::from_json(Json::parse(text, origin));
  if (name == "toml") return jinja::Value::from_json(python::parse_toml(text, origin));
  if (name == "yaml" || name == "yml") return to_value(yaml::parse(text, origin, {.last_duplicate_wins = true}));
  throw InputError(fmt::format("unknown data format `{}`", format), "the formats are json, yaml and toml");
}

}  // namespace pkgbuild::recipe
