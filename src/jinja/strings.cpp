#include "strings.hpp"

#include <algorithm>

#include "limits.hpp"
#include "operators.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::jinja {
namespace {

bool starts_character(char c) {
  return (static_cast<unsigned char>(c) & 0xC0U) != 0x80U;
}

/// The parts of a field that `%` and `format` have in common.
struct Field {
  std::string fill = " ";
  /// '=' pads between the sign and the digits; 0 picks by the value's type.
  char align = 0;
  bool plus = false;
  std::int64_t width = 0;
  std::optional<std::int64_t> precision;
  char type = 's';
};

std::string unpadded(const Value& value, const Field& field) {
  constexpr std::int64_t usual_precision = 6;
  const std::int64_t precision = field.precision.value_or(usual_precision);
  check_string_size(static_cast<double>(precision));
  switch (field.type) {
    case 'd':
    case 'i':
      return value.is_integer() ? std::to_string(value.integer()) : std::to_string(truncated(value.number()));
    case 'x':
    case 'X':
    case 'o':
    case 'b':
      return fmt::format(fmt::runtime(fmt::format("{{:{}}}", field.type)), value.integer());
    case 'e':
    case 'f':
    case 'g':
      return fmt::format(fmt::runtime(fmt::format("{{:.{}{}}}", precision, field.type)), value.number());
    case 'r':
      return value.repr();
    case 's':
      return field.precision ? slice(value.str(), {}, precision, {}).string() : value.str();
    default:
      throw InputError(fmt::format("unknown format `{}`", field.type));
  }
}

std::string formatted(const Value& value, const Field& field) {
  std::string text = unpadded(value, field);
  if (field.plus && value.is_number() && value.number() >= 0) text.insert(0, "+");
  if (field.align == '=') {
    const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
    return text.substr(0, sign) + padded(text.substr(sign), field.width - static_cast<std::int64_t>(sign), '>', "0");
  }
  const char usual = value.is_number() ? '>' : '<';
  return padded(text, field.width, field.align != 0 ? field.align : usual, field.fill);
}

Field brace_field(const std::string& text) {
  static const Regex syntax(R"((?:(.)?([<>^]))?(\+)?(0)?(\d*)(?:\.(\d+))?([a-zA-Z]?))");
  const auto match = syntax.full_match(text);
  if (!match) throw InputError(fmt::format("unknown format `{}`", text));
  Field field{.plus = !(*match)[3].empty(),
              .width = parse_integer((*match)[5]).value_or(0),
              .precision = parse_integer((*match)[6])};
  if (!(*match)[4].empty()) field.align = '=';
  if (!(*match)[1].empty()) field.fill = (*match)[1];
  if (!(*match)[2].empty()) field.align = (*match)[2].front();
  if (!(*match)[7].empty()) field.type = (*match)[7].front();
  return field;
}

/// Replaces each match of `pattern`, which cannot be empty, by what `replacement` makes of it.
std::string substitute(std::string_view text, const Regex& pattern,
                       const std::function<std::string(const Regex::Match&)>& replacement) {
  std::string result;
  std::size_t done = 0;
  while (const auto match = pattern.search(text, done)) {
    spend(step_cost);
    result.append(text, done, match->begin - done).append(replacement(*match));
    check_string_size(result);
    done = match->end;
  }
  return result.append(text, done);
}

}  // namespace

std::vector<std::string_view> characters(std::string_view text) {
  std::vector<std::string_view> result;
  for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
    spend(comparison_cost);
    for (end = begin + 1; end < text.size() && !starts_character(text[end]);) ++end;
    result.push_back(text.substr(begin, end - begin));
  }
  return result;
}

std::size_t character_count(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

std::string encode_character(std::uint32_t code_point) {
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  std::string bytes;
  std::uint32_t room = 0x3F;
  for (; code_point > room; room >>= 1U, code_point >>= 6U) {
    bytes.insert(0, 1, static_cast<char>(0x80U | (code_point & 0x3FU)));
  }
  return static_cast<char>((~room << 1U) | code_point) + bytes;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to, std::int64_t count) {
  spend_on_search(text, from);
  std::string result;
  for (; count != 0; --count) {
    const std::size_t found = text.find(from);
    if (found == std::string_view::npos) break;
    result.append(text, 0, found).append(to);
    check_string_size(result);
    text.remove_prefix(found + from.size());
    if (!from.empty()) continue;
    if (text.empty()) break;
    const std::size_t size = characters(text.substr(0, 4)).front().size();
    result.append(text, 0, size);
    text.remove_prefix(size);
  }
  return result.append(text);
}

std::string joined(const List& items, std::string_view separator) {
  std::string result;
  for (const Value& item : items) {
    if (&item != items.data()) result += separator;
    check_string_size(result += item.str());
  }
  return result;
}

std::string capitalized(std::string_view text) {
  return text.empty() ? "" : upper(text.substr(0, 1)) + lower(text.substr(1));
}

std::string padded(std::string_view text, std::int64_t width, char align, std::string_view fill) {
  const auto size = static_cast<std::int64_t>(character_count(text));
  const std::int64_t missing = std::max(width, size) - size;
  std::int64_t before = align == '>' ? missing : 0;
  if (align == '^') before = missing / 2;
  return binary("*", fill, before).str().append(text) + binary("*", fill, missing - before).str();
}

std::string percent_format(std::string_view pattern, const Value& values) {
  static const Regex directive(R"(%(?:\((\w+)\))?([-+0]*)(\d*)(?:\.(\d+))?(.?))");
  const List items = values.kind() == Value::Kind::tuple ? values.list() : List{values};
  std::size_t next = 0;
  std::string result = substitute(pattern, directive, [&](const Regex::Match& match) -> std::string {
    if (match[5] == "%") return "%";
    if (match[5].empty()) throw InputError("the format ends in a lone `%`");
    Field field{.align = match[2].contains('0') ? '=' : '>',
                .plus = match[2].contains('+'),
                .width = parse_integer(match[3]).value_or(0),
                .precision = parse_integer(match[4]),
                .type = match[5].front()};
    if (match[2].contains('-')) field.align = '<';
    if (!match[1].empty()) return formatted(item_of(values, match[1]), field);
    if (next == items.size()) throw InputError("the format has more fields than values");
    return formatted(items[next++], field);
  });
  if (next < items.size() && !values.is_dict()) throw InputError("the format has fewer fields than values");
  return result;
}

std::string brace_format(std::string_view pattern, const Arguments& arguments) {
  static const Regex directive(R"(\{\{|\}\}|\{(\w*)(?:\[(\w+)\])?(?:!([rs]))?(?::([^{}]*))?\}|([{}]))");
  std::size_t next = 0;
  return substitute(pattern, directive, [&](const Regex::Match& match) {
    if (!match[5].empty()) throw InputError(fmt::format("the format has a lone `{}`", match[5]));
    if (match[0] == "{{" || match[0] == "}}") return match[0].substr(1);
    const std::string name = match[1].empty() ? std::to_string(next++) : match[1];
    Value value = arguments.required(static_cast<std::size_t>(parse_integer(name).value_or(-1)), name);
    if (const auto index = parse_integer(match[2])) {
      value = item_of(value, *index);
    } else if (!match[2].empty()) {
      value = item_of(value, match[2]);
    }
    if (const Value* own = value.is_dict() ? value.find("__format__") : nullptr) return own->call({{match[4]}}).str();
    if (!match[3].empty()) value = match[3] == "r" ? value.repr() : value.str();
    return formatted(value, brace_field(match[4]));
  });
}

}  // namespace pkgbuild::jinja
