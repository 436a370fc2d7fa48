// Turns a pin and a version into a match spec.
#include <algorithm>

#include "front_end.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/version.hpp"

namespace pkgbuild::recipe {
namespace {

struct Version {
  /// With its "!", or empty.
  std::string epoch;
  /// The dotted parts, without the local version.
  Strings segments;
  std::string text;
};

Version parse_version(std::string_view text) {
  Version version{.text = std::string(trim(text, ".*"))};
  const std::size_t start = version.text.find('!') + 1;
  version.epoch = version.text.substr(0, start);
  version.segments = words(lower(version.text.substr(start, version.text.find('+') - start)), "._-");
  if (version.segments.empty()) throw InputError(fmt::format("cannot pin to the version `{}`", text));
  return version;
}

bool is_number(const std::string& part) {
  return parse_integer(part).has_value();
}

/// The runs of digits and of letters in `segments`. As in conda's order, a segment always starts with a number.
Strings components(const Strings& segments) {
  static const Regex run(R"(\d+|\D+)");
  Strings parts;
  for (const std::string& segment : segments) {
    for (const Regex::Match& match : run.find_all(segment)) {
      const auto number = parse_integer(match[0]);
      if (!number && match.begin == 0) parts.emplace_back("0");
      parts.push_back(number ? std::to_string(*number) : match[0]);
    }
  }
  return parts;
}

/// The first version past all that start with `part`, before its pre-releases.
std::string successor(std::string part, bool letters_follow) {
  if (const auto number = parse_integer(part)) return fmt::format("{}{}", *number + 1, letters_follow ? "a" : ".0a0");
  ++part.back();
  return part;
}

/// conda-build counts components, and joins the first letters to the last segment's number.
std::string conda_build_bound(const Version& version, std::size_t count, bool is_upper) {
  Strings parts = components(version.segments);
  count = std::min(count, parts.size());
  if (is_upper) parts[count - 1] = successor(parts[count - 1], !is_number(parts[std::min(count, parts.size() - 1)]));
  std::string bound = version.epoch;
  for (std::size_t i = 0; i < count; ++i) bound += (i == 0 || i == version.segments.size() ? "" : ".") + parts[i];
  if (is_upper) return bound;
  parts.resize(count);
  const bool keeps_order = !contains(parts, "post") && !contains(parts, "dev") && spec::is_version(bound) &&
                           spec::compare_versions(version.text, bound) >= 0;
  return keeps_order ? bound : version.text;
}

/// rattler-build counts segments, and fills a short version with zeros before it raises one.
std::string rattler_build_bound(const Version& version, std::size_t count, bool is_upper) {
  if (!is_upper && count >= version.segments.size()) return version.text;
  Strings segments = version.segments;
  segments.resize(count, "0");
  if (is_upper) segments.back() = successor(components({segments.back()}).front(), !is_number(segments.back()));
  return version.epoch + join(segments, ".");
}

}  // namespace

std::string pinned_spec(const Pin& pin, std::string_view version, std::string_view build, Format format) {
  const bool is_meta = format == Format::meta_yaml;
  if (pin.exact) return fmt::format("{} {}{} {}", pin.name, is_meta ? "" : "==", version, build);
  const auto bound = [&](const std::string& rule, bool is_upper) {
    if (rule.find_first_not_of("x.") != std::string::npos) return rule;
    const std::size_t count = split(rule, '.').size();
    return (is_meta ? conda_build_bound : rattler_build_bound)(parse_version(version), count, is_upper);
  };
  Strings range;
  if (!pin.lower_bound.empty()) range.push_back(">=" + bound(pin.lower_bound, false));
  if (!pin.upper_bound.empty()) range.push_back("<" + bound(pin.upper_bound, true));
  if (!pin.constraint.empty()) range.push_back(pin.constraint);
  if (range.empty() && !pin.build.empty()) range.emplace_back("*");
  return std::string(trim(fmt::format("{} {} {}", pin.name, join(range, ","), pin.build)));
}

}  // namespace pkgbuild::recipe
