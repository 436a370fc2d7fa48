#include <charconv>
#include <cmath>

#include "builtins.hpp"
#include "limits.hpp"
#include "operators.hpp"
#include "pkgbuild/base/escape.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

using Call = const Arguments&;

std::string text_of(Call call) {
  return call.positional.front().str();
}

/// Calls the string method of this name on the subject, with the filter's arguments.
Value as_method(std::string_view name, Call call) {
  return string_method(text_of(call), name)
      ->call({.positional = {call.positional.begin() + 1, call.positional.end()}, .named = call.named});
}

std::optional<double> to_real(const Value& value) {
  value.require_defined();
  if (value.is_number()) return value.number();
  if (!value.is_string()) return std::nullopt;
  const std::string_view text = trim(value.string(), " \t\r\n+");
  double number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Value to_integer(Call call) {
  const Value& value = call.positional.front();
  if (value.is_integer()) return value.integer();
  const std::int64_t base = call.get(2, "base", 10).integer();
  if (value.is_string() && base >= 2 && base <= 36) {
    std::string_view text = trim(value.string());
    if (base == 16 && text.starts_with("0x")) text.remove_prefix(2);
    std::int64_t number = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number, static_cast<int>(base));
    if (parsed.ec == std::errc{} && parsed.ptr == text.data() + text.size()) return number;
  }
  const auto real = to_real(value);
  return real && std::isfinite(*real) ? Value(truncated(*real)) : call.get(1, "default", 0);
}

Value rounded(Call call) {
  const Value& value = call.positional.front();
  const std::string method = call.get(2, "method", "common").string();
  const double scale = std::pow(10, call.get(1, "precision", 0).number());
  if (method == "ceil") return std::ceil(value.number() * scale) / scale;
  if (method == "floor") return std::floor(value.number() * scale) / scale;
  return value.is_integer() ? value : Value(std::nearbyint(value.number() * scale) / scale);
}

Value or_default(Call call) {
  const Value& value = call.positional.front();
  const bool replace = value.is_undefined() || (call.get(2, "boolean", false).truthy() && !value.truthy());
  return replace ? call.get(1, "default_value", "") : value;
}

Value format(Call call) {
  if (!call.named.empty()) return percent_format(text_of(call), Dict(call.named.begin(), call.named.end()));
  return percent_format(text_of(call), Value::tuple({call.positional.begin() + 1, call.positional.end()}));
}

Value indented(Call call) {
  const Value width = call.get(1, "width", 4);
  const std::string margin = width.is_string() ? width.string() : padded("", width.integer(), '<');
  std::string result;
  bool is_first = true;
  for (const std::string& line : split(text_of(call), '\n')) {
    const bool indents =
        is_first ? call.get(2, "first", false).truthy() : !line.empty() || call.get(3, "blank", false).truthy();
    if (!std::exchange(is_first, false)) result += '\n';
    check_string_size(result += indents ? margin + line : line);
  }
  return result;
}

Value titled(Call call) {
  std::string text = lower(text_of(call));
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || std::string_view("- \t\n({[<").contains(text[i - 1])) text[i] = upper(text.substr(i, 1)).front();
  }
  return text;
}

std::string json_text(const Value& value) {
  Strings parts;
  if (value.is_dict()) {
    std::map<std::string, Value> sorted;
    for (const auto& [key, item] : value.dict()) sorted[key.str()] = item;
    for (const auto& [key, item] : sorted) parts.push_back(Json(key).dump() + ": " + json_text(item));
    return "{" + join(parts, ", ") + "}";
  }
  if (value.is_list()) {
    for (const Value& item : value.list()) parts.push_back(json_text(item));
    return "[" + join(parts, ", ") + "]";
  }
  if (value.is_string()) return Json(value.string()).dump();
  return value.is_none() ? "null" : lower(value.repr());
}

Value to_json(Call call) {
  // Printing the value first refuses one that is too large or holds itself.
  check_string_size(text_of(call));
  return json_text(call.positional.front());
}

}  // namespace

const Filters& scalar_filters() {
  static const Filters filters = {
      {"abs", [](Call call) { return binary("*", call.positional[0], call.positional[0].number() < 0 ? -1 : 1); }},
      {"capitalize", [](Call call) -> Value { return capitalized(text_of(call)); }},
      {"d", or_default},
      {"default", or_default},
      {"e", [](Call call) -> Value { return html_escape(text_of(call)); }},
      {"escape", [](Call call) -> Value { return html_escape(text_of(call)); }},
      {"float",
       [](Call call) {
         const auto real = to_real(call.positional[0]);
         return real ? Value(*real) : call.get(1, "default", 0.0);
       }},
      {"format", format},
      {"indent", indented},
      {"int", to_integer},
      {"lower", [](Call call) -> Value { return lower(text_of(call)); }},
      {"replace",
       [](Call call) -> Value {
         const Value count = call.get(3, "count");
         return replaced(text_of(call), call.required(1, "old").str(), call.required(2, "new").str(),
                         count.is_none() ? -1 : count.integer());
       }},
      {"round", rounded},
      {"safe", [](Call call) -> Value { return text_of(call); }},
      {"string", [](Call call) -> Value { return text_of(call); }},
      {"title", titled},
      {"tojson", to_json},
      {"trim", [](Call call) { return as_method("strip", call); }},
      {"upper", [](Call call) -> Value { return upper(text_of(call)); }},
      {"urlencode", [](Call call) -> Value { return url_encode(text_of(call), "/"); }},
      {"wordcount", [](Call call) -> Value { return words(text_of(call)).size(); }},
  };
  return filters;
}

}  // namespace pkgbuild::jinja
