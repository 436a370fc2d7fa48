#include "functions.hpp"

#include <algorithm>
#include <ctime>

#include "pkgbuild/base/regex.hpp"
#include "specs.hpp"

namespace pkgbuild::recipe::meta {
namespace {

using jinja::Arguments;
using jinja::Dict;
using jinja::Value;

/// `kind` is "compiler" or "stdlib". A compiler that the variant turns off with "None" is no requirement.
Value toolchain_package(const std::string& kind, const variant::Variant& variant, const Arguments& call) {
  const std::string language = call.required(0, "language").string();
  const std::string key = language + "_" + kind;
  const std::string package = value_or(variant, key, language);
  const std::string version = value_or(variant, key + "_version");
  if (package == "None" || version == "None") return "";
  return with_wildcard(std::string(trim(fmt::format("{}_{} {}", package, variant.at("target_platform"), version))));
}

Value cdt(const variant::Variant& variant, const Arguments& call) {
  return cdt_spec(call.required(0, "package_name").string(), variant.at("target_platform"), [&](std::string_view key) {
    return variant.contains(key) ? std::optional(value_or(variant, key)) : std::nullopt;
  });
}

std::string bound(const Arguments& call, std::size_t position, std::string_view name, const char* fallback) {
  const Value value = call.get(position, name, fallback);
  return value.is_none() ? "" : value.str();
}

/// Only the number of parts in a pattern counts.
std::string pattern(const Arguments& call, std::size_t position, std::string_view name, const char* fallback) {
  const std::string text = bound(call, position, name, fallback);
  return text.empty() ? "" : join(Strings(split(text, '.').size(), "x"), ".");
}

Pin read_pin(Pin::Kind kind, const Arguments& call, std::size_t patterns_position) {
  return {.kind = kind,
          .name = call.required(0, kind == Pin::Kind::compatible ? "package_name" : "subpackage_name").string(),
          .lower_bound = pattern(call, patterns_position, "min_pin", "x.x.x.x.x.x"),
          .upper_bound = pattern(call, patterns_position + 1, "max_pin", "x"),
          .exact = call.get(patterns_position + 2, "exact", false).truthy()};
}

Value deferred(const Pin& pin, std::vector<Pin>& pins) {
  pins.push_back(pin);
  return fmt::format("{} {}{}", pin.name, pin_marker, pins.size() - 1);
}

Value pin_compatible(std::vector<Pin>& pins, const Arguments& call) {
  call.allow_only({"package_name", "lower_bound", "upper_bound", "min_pin", "max_pin", "exact"});
  Pin pin = read_pin(Pin::Kind::compatible, call, 3);
  const std::string lower = bound(call, 1, "lower_bound", "");
  const std::string upper = bound(call, 2, "upper_bound", "");
  if (!upper.empty()) {
    pin.upper_bound = upper;
    if (!pin.lower_bound.empty()) pin.lower_bound = "x.x.x.x.x.x";
    if (!lower.empty()) pin.lower_bound = lower;
  }
  // A lower bound takes the place of the solved version.
  return lower.empty() || pin.exact ? deferred(pin, pins) : pinned_spec(pin, lower, "", Format::meta_yaml);
}

Value pin_subpackage(std::vector<Pin>& pins, const Arguments& call) {
  call.allow_only({"subpackage_name", "min_pin", "max_pin", "exact"});
  return deferred(read_pin(Pin::Kind::subpackage, call, 1), pins);
}

/// One item that stands for all. `check_resolved_packages` makes sure that the recipe only lists it.
Value resolved_packages(std::vector<Pin>& pins, const Arguments& call) {
  call.allow_only({"env"});
  const std::string& environment = call.required(0, "env").string();
  if (environment != "host" && environment != "build") throw InputError("resolved_packages takes 'host' or 'build'");
  return jinja::List{deferred({.kind = Pin::Kind::environment, .name = environment}, pins)};
}

Value constant(const Value& value) {
  return Value::function([value](const Arguments&) { return value; });
}

Value strftime_at(UnixTime time) {
  return Value::function(
      [time](const Arguments& call) { return format_time(time, call.required(0, "format").string().c_str()); });
}

Value moment(UnixTime time, const char* iso_format) {
  Value object = Dict{{"strftime", strftime_at(time)},
                      {"__format__", strftime_at(time)},
                      {"isoformat", constant(format_time(time, iso_format))},
                      {"timestamp", constant(time)}};
  const StringMap fields = {{"year", "%Y"}, {"month", "%m"},  {"day", "%d"},
                            {"hour", "%H"}, {"minute", "%M"}, {"second", "%S"}};
  for (const auto& [name, format] : fields)
    object.set(name, parse_integer(format_time(time, format.c_str())).value_or(0));
  return object;
}

Value parse_moment(const Arguments& call) {
  const std::string& text = call.required(0, "date_string").string();
  const std::string& format = call.required(1, "format").string();
  std::tm parts{.tm_mday = 1};
  if (strptime(text.c_str(), format.c_str(), &parts) != text.c_str() + text.size()) {
    throw InputError(fmt::format("the date `{}` does not have the format `{}`", text, format));
  }
  return moment(timegm(&parts), "%Y-%m-%dT%H:%M:%S");
}

Value datetime_module(UnixTime time) {
  const Value current = constant(moment(time, "%Y-%m-%dT%H:%M:%S"));
  return Dict{
      {"datetime",
       Dict{{"now", current}, {"utcnow", current}, {"today", current}, {"strptime", Value::function(parse_moment)}}},
      {"date", Dict{{"today", constant(moment(time, "%Y-%m-%d"))}}},
      {"timezone", Dict{{"utc", {}}}}};
}

Value time_module(UnixTime time) {
  return Dict{
      {"time", constant(time)}, {"strftime", strftime_at(time)}, {"gmtime", constant({})}, {"localtime", constant({})}};
}

}  // namespace

std::optional<Value> recipe_function(std::string_view name, const variant::Variant& variant, std::vector<Pin>& pins,
                                     UnixTime time) {
  if (name == "compiler" || name == "stdlib") {
    return Value::function(std::bind_front(toolchain_package, std::string(name), std::cref(variant)));
  }
  if (name == "cdt") return Value::function(std::bind_front(cdt, std::cref(variant)));
  if (name == "pin_compatible") return Value::function(std::bind_front(pin_compatible, std::ref(pins)));
  if (name == "pin_subpackage") return Value::function(std::bind_front(pin_subpackage, std::ref(pins)));
  if (name == "resolved_packages") return Value::function(std::bind_front(resolved_packages, std::ref(pins)));
  if (name == "datetime") return datetime_module(time);
  if (name == "time") return time_module(time);
  if (name == "load_npm" || name == "installed") {
    throw InputError(fmt::format("pkgbuild does not implement `{}`", name));
  }
  return std::nullopt;
}

void check_resolved_packages(const std::string& text, const fs::path& file) {
  static const Regex call(R"((?m)^(?![ \t]*#).*\Kresolved_packages\s*\()");
  static const Regex plain_loop(R"(for\s+(\w+)\s+in\s+\Kresolved_packages\s*\([^)]*\)\s*-?%\}(?:\s|#.*)*+)"
                                R"(-\s+\{\{\s*\1\s*\}\}(?:\s|#.*)*+\{%-?\s*endfor)");
  if (!text.contains("resolved_packages")) return;
  const std::vector<Regex::Match> loops = plain_loop.find_all(text);
  for (const Regex::Match& found : call.find_all(text)) {
    if (std::ranges::contains(loops, found.begin, &Regex::Match::begin)) continue;
    const auto line = std::ranges::count(text.substr(0, found.begin), '\n') + 1;
    throw InputError({.file = file.string(), .line = static_cast<int>(line)},
                     "resolved_packages() works only in a loop that lists each package unchanged",
                     "to pin some of them, use pin_compatible(name, exact=True)");
  }
}

}  // namespace pkgbuild::recipe::meta
