#include <algorithm>

#include "builtins.hpp"
#include "limits.hpp"
#include "strings.hpp"

namespace pkgbuild::jinja {
namespace {

using Text = const std::string&;
using Call = const Arguments&;
constexpr auto npos = std::string::npos;

List split_from_left(std::string_view text, const Value& separator, std::int64_t limit) {
  if (!separator.is_none() && separator.string().empty()) throw InputError("the separator is empty");
  List parts;
  for (;; --limit) {
    if (separator.is_none()) text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
    const std::size_t end = separator.is_none() ? text.find_first_of(whitespace) : text.find(separator.string());
    if (limit == 0 || end == npos) break;
    parts.emplace_back(text.substr(0, end));
    check_list_size(static_cast<double>(parts.size()));
    text.remove_prefix(end + (separator.is_none() ? 1 : separator.string().size()));
  }
  if (!separator.is_none() || !text.empty()) parts.emplace_back(text);
  return parts;
}

Value mirrored(const Value& text) {
  return text.is_none() ? text : Value(std::string(text.string().rbegin(), text.string().rend()));
}

Value split_from_right(Text text, Call call) {
  List parts =
      split_from_left(mirrored(text).string(), mirrored(call.get(0, "sep")), call.get(1, "maxsplit", -1).integer());
  std::ranges::reverse(parts);
  std::ranges::transform(parts, parts.begin(), mirrored);
  return parts;
}

Value stripped(std::string_view text, Call call, bool left, bool right) {
  const Value given = call.get(0, "chars");
  const std::string_view set = given.is_none() ? whitespace : given.string();
  if (right) text = text.substr(0, text.find_last_not_of(set) + 1);
  if (left) text.remove_prefix(std::min(text.find_first_not_of(set), text.size()));
  return text;
}

Value has_affix(Text text, Call call, bool at_start) {
  const Value& affix = call.required(0, "affix");
  return std::ranges::any_of(affix.is_list() ? affix.list() : List{affix}, [&](const Value& item) {
    return at_start ? text.starts_with(item.string()) : text.ends_with(item.string());
  });
}

Value partitioned(Text text, Call call, bool from_left) {
  const std::string& separator = call.required(0, "sep").string();
  const std::size_t at = from_left ? text.find(separator) : text.rfind(separator);
  if (at == npos) return Value::tuple(from_left ? List{text, "", ""} : List{"", "", text});
  return Value::tuple({text.substr(0, at), separator, text.substr(at + separator.size())});
}

Value position(Text text, std::size_t at) {
  return at == npos ? Value(-1) : Value(character_count(text.substr(0, at)));
}

Value index(Text text, Call call) {
  const std::size_t at = text.find(call.required(0, "sub").string());
  if (at == npos) throw InputError(fmt::format("{} is not in the string", call.required(0, "sub").repr()));
  return position(text, at);
}

Value consists_of(Text text, int (*belongs)(int)) {
  return !text.empty() && std::ranges::all_of(text, [&](unsigned char c) { return belongs(c) != 0; });
}

Value titled(Text text, Call /*call*/) {
  std::string result = lower(text);
  for (std::size_t i = 0; i < result.size(); ++i) {
    if (i == 0 || std::isalpha(static_cast<unsigned char>(text[i - 1])) == 0) result[i] = upper(text.substr(i, 1))[0];
  }
  return result;
}

Value zero_filled(Text text, Call call) {
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  const std::int64_t width = std::max<std::int64_t>(call.required(0, "width").integer(), 0);
  return text.substr(0, sign) + padded(text.substr(sign), width - static_cast<std::int64_t>(sign), '>', "0");
}

Value justified(Text text, Call call, char align) {
  return padded(text, call.required(0, "width").integer(), align, call.get(1, "fillchar", " ").string());
}

const std::map<std::string_view, Value (*)(Text, Call)> methods = {
    {"capitalize", [](Text text, Call) -> Value { return capitalized(text); }},
    {"count",
     [](Text text, Call call) -> Value { return split_from_left(text, call.required(0, "sub"), -1).size() - 1; }},
    {"endswith", [](Text text, Call call) { return has_affix(text, call, false); }},
    {"find", [](Text text, Call call) { return position(text, text.find(call.required(0, "sub").string())); }},
    {"format", [](Text text, Call call) -> Value { return brace_format(text, call); }},
    {"index", index},
    {"isalnum", [](Text text, Call) { return consists_of(text, std::isalnum); }},
    {"isalpha", [](Text text, Call) { return consists_of(text, std::isalpha); }},
    {"isdecimal", [](Text text, Call) { return consists_of(text, std::isdigit); }},
    {"isdigit", [](Text text, Call) { return consists_of(text, std::isdigit); }},
    {"islower", [](Text text, Call) -> Value { return text == lower(text) && text != upper(text); }},
    {"isnumeric", [](Text text, Call) { return consists_of(text, std::isdigit); }},
    {"isspace", [](Text text, Call) { return consists_of(text, std::isspace); }},
    {"isupper", [](Text text, Call) -> Value { return text == upper(text) && text != lower(text); }},
    {"join", [](Text text, Call call) -> Value { return joined(call.required(0, "iterable").items(), text); }},
    {"ljust", [](Text text, Call call) { return justified(text, call, '<'); }},
    {"lower", [](Text text, Call) -> Value { return lower(text); }},
    {"lstrip", [](Text text, Call call) { return stripped(text, call, true, false); }},
    {"partition", [](Text text, Call call) { return partitioned(text, call, true); }},
    {"removeprefix",
     [](Text text, Call call) -> Value {
       const std::string& prefix = call.required(0, "prefix").string();
       return text.substr(text.starts_with(prefix) ? prefix.size() : 0);
     }},
    {"removesuffix",
     [](Text text, Call call) -> Value {
       const std::string& suffix = call.required(0, "suffix").string();
       return text.substr(0, text.size() - (text.ends_with(suffix) ? suffix.size() : 0));
     }},
    {"replace",
     [](Text text, Call call) -> Value {
       return replaced(text, call.required(0, "old").string(), call.required(1, "new").string(),
                       call.get(2, "count", -1).integer());
     }},
    {"rfind", [](Text text, Call call) { return position(text, text.rfind(call.required(0, "sub").string())); }},
    {"rjust", [](Text text, Call call) { return justified(text, call, '>'); }},
    {"rpartition", [](Text text, Call call) { return partitioned(text, call, false); }},
    {"rsplit", split_from_right},
    {"rstrip", [](Text text, Call call) { return stripped(text, call, false, true); }},
    {"split",
     [](Text text, Call call) -> Value {
       return split_from_left(text, call.get(0, "sep"), call.get(1, "maxsplit", -1).integer());
     }},
    {"splitlines", [](Text text, Call) -> Value { return lines(text); }},
    {"startswith", [](Text text, Call call) { return has_affix(text, call, true); }},
    {"strip", [](Text text, Call call) { return stripped(text, call, true, true); }},
    {"title", titled},
    {"upper", [](Text text, Call) -> Value { return upper(text); }},
    {"zfill", zero_filled},
};

}  // namespace

std::optional<Value> string_method(const std::string& text, std::string_view name) {
  const auto found = methods.find(name);
  if (found == methods.end()) return std::nullopt;
  return Value::function([subject = Value(text), method = found->second](Call call) {
    const std::string& own = subject.string();
    if (!call.positional.empty() && call.positional.front().is_string())
      spend_on_search(own, call.positional.front().string());
    for (const auto& [key, value] : call.named) {
      if (value.is_string()) spend_on_search(own, value.string());
    }
    return method(own, call);
  });
}

}  // namespace pkgbuild::jinja
