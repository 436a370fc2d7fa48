#include "pkgbuild/variant/selectors.hpp"

#include <algorithm>

#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::variant {
namespace {

using jinja::Arguments;
using jinja::Value;

const Strings platforms = {
    "emscripten-wasm32", "freebsd-64",  "linux-32",      "linux-64",      "linux-aarch64", "linux-armv6l",
    "linux-armv7l",      "linux-ppc64", "linux-ppc64le", "linux-riscv64", "linux-s390x",   "osx-64",
    "osx-arm64",         "wasi-wasm32", "win-32",        "win-64",        "win-arm64",     "zos-z"};

/// A Python function that does what the Jinja filter of this name does.
Value conversion(const std::string& filter) {
  const jinja::Expression expression("value | " + filter, {});
  return Value::function([expression, filter](const Arguments& call) {
    Value result = expression.evaluate({.lookup = [&](std::string_view) { return call.required(0, "value"); }});
    if (result.is_none()) throw InputError(call.required(0, "value").repr() + " is not a number");
    return result;
  });
}

constexpr std::string_view no_break_space = "\u00A0";

/// Text pasted from a web page has no-break spaces where YAML needs plain ones. Those in text without Jinja stay.
std::string with_plain_spaces(const std::string& line) {
  static const Regex structure(fmt::format(R"(^(?:[ -]|{0})*(?:[\w.-]+:(?: |{0})+)?)", no_break_space));
  const std::size_t end = line.contains("{{") || line.contains("{%") ? line.size() : structure.search(line)->end;
  return replace_all(line.substr(0, end), no_break_space, " ") + line.substr(end);
}

struct Candidate {
  std::string content;
  std::string selector;
  /// Written `# [...]`, so it can be nothing else.
  bool certain = false;
  bool in_comment = false;
};

std::optional<Candidate> find_selector(const std::string& line) {
  static const Regex commented(R"(^(.+?)\s*(?<![${])#(.*)\[([^\[\]]+)\][^()]*$)");
  static const Regex bare(R"(^(.*[^\s:,\[-])\s+\[([^\[\]]+)\]$)");
  if (!line.contains(']')) return std::nullopt;
  if (const auto match = commented.search(line)) {
    // A selector inside quotes leaves them closed.
    const std::string quote = line.ends_with('"') || line.ends_with('\'') ? line.substr(line.size() - 1) : "";
    return Candidate{(*match)[1] + quote, (*match)[3], trim((*match)[2]).empty(), true};
  }
  if (const auto match = bare.search(line)) return Candidate{(*match)[1], (*match)[2]};
  return std::nullopt;
}

class Selector {
 public:
  Selector(const jinja::Context& context, Reporter& reporter) : context_(context), reporter_(reporter) {}

  /// Nothing if the brackets turn out to be no selector.
  std::optional<bool> evaluate(const Candidate& candidate, const Location& where) {
    if (const auto known = answers_.find(candidate.selector); known != answers_.end() && candidate.certain) {
      return known->second;
    }
    std::optional<jinja::Expression> expression;
    try {
      expression.emplace(candidate.selector, where);
    } catch (const InputError&) {
      if (candidate.certain) throw;
      return std::nullopt;
    }
    const auto names = expression->names();
    const auto is_known = [&](const std::string& name) { return context_.lookup(name).has_value(); };
    if (!candidate.in_comment && (names.empty() || !std::ranges::all_of(names, is_known))) return std::nullopt;

    bool misspelt = false;
    for (const std::string& name : names) misspelt |= !is_known(name) && warn_if_misspelt(name, where);
    const Value value =
        expression->evaluate({.lookup = [&](std::string_view name) { return context_.lookup(name).value_or(false); }});
    const bool holds = !value.is_undefined() && value.truthy();
    if (!misspelt) answers_[candidate.selector] = holds;
    return holds;
  }

 private:
  bool warn_if_misspelt(const std::string& name, const Location& where) {
    const auto meant = context_.known_names ? nearest(name, context_.known_names()) : std::nullopt;
    if (meant) {
      reporter_.warning(where, fmt::format("unknown selector `{}` counts as false; did you mean `{}`?", name, *meant));
    }
    return meant.has_value();
  }

  const jinja::Context& context_;
  Reporter& reporter_;
  std::map<std::string, bool> answers_;
};

}  // namespace

void check_platform(std::string_view platform) {
  if (contains(platforms, platform)) return;
  const auto meant = nearest(platform, platforms);
  throw InputError(fmt::format("unknown platform `{}`", platform),
                   meant ? fmt::format("did you mean `{}`?", *meant) : "the platforms are " + join(platforms, ", "));
}

Names platform_names(std::string_view target_platform, std::string_view build_platform) {
  Names names;
  for (const std::string& platform : platforms) {
    const Strings parts = split(platform, '-');
    names[parts[0]] = target_platform.starts_with(parts[0] + "-");
    if (!parse_integer(parts[1])) names[parts[1]] = target_platform.ends_with("-" + parts[1]);
  }
  for (const char* platform : {"linux-32", "linux-64", "win-32", "win-64"}) {
    names[replace_all(platform, "-", "")] = target_platform == platform;
  }
  names["x86_64"] = target_platform.ends_with("-64");
  names["x86"] = target_platform.ends_with("-64") || target_platform.ends_with("-32");
  names["arm"] = target_platform.starts_with("linux-arm");
  names["unix"] = names["linux"].truthy() || names["osx"].truthy() || names["emscripten"].truthy();
  names["target_platform"] = target_platform;
  names["build_platform"] = build_platform;
  return names;
}

Names selector_names(std::string_view target_platform, std::string_view build_platform,
                     const Environment& environment) {
  Names names = platform_names(target_platform, build_platform);
  names.insert(environment.begin(), environment.end());
  const Value environ = environment;
  const Value getenv = Value::function([environ](const Arguments& call) {
    const Value* found = environ.find(call.required(0, "key"));
    return found != nullptr ? *found : call.get(1, "default", Value::missing(call.required(0, "key").str()));
  });
  names["environ"] = environ;
  names["os"] = jinja::Dict{{"environ", environ}, {"getenv", getenv}, {"sep", "/"}, {"pathsep", ":"}};
  names["nomkl"] = value_or(environment, "FEATURE_NOMKL") == "1";
  static const Names functions = {{"int", conversion("int(none)")}, {"float", conversion("float(none)")},
                                  {"str", conversion("string")},    {"len", conversion("length")},
                                  {"list", conversion("list")},     {"tuple", conversion("list")}};
  names.insert(functions.begin(), functions.end());
  return names;
}

Selection select_lines(std::string_view text, const std::function<Location(int line)>& locate,
                       const jinja::Context& context, Reporter& reporter) {
  Selector selector(context, reporter);
  Selection result;
  int number = 0;
  for (std::string& line : lines(text)) {
    ++number;
    line.erase(line.find_last_not_of(" \t") + 1);
    if (line.contains(no_break_space)) line = with_plain_spaces(line);
    if (trim(line).starts_with('#')) line.clear();
    std::optional<Candidate> candidate;
    try {
      candidate = find_selector(line);
    } catch (const InputError&) {
      throw InputError(locate(number), "this line is too long to look for a selector in it", "split it");
    }
    if (candidate) {
      Location where = locate(number);
      where.column = static_cast<int>(line.rfind("[" + candidate->selector + "]")) + 2;
      if (const auto holds = selector.evaluate(*candidate, where)) {
        line = *holds ? candidate->content : "";
        if (!*holds) result.dropped.insert(number);
      }
    }
    result.text.append(line) += '\n';
  }
  return result;
}

}  // namespace pkgbuild::variant
