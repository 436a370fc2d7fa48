#include "requirements.hpp"

#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

std::string canonical_constraint(const std::string& comparison, std::string version) {
  static const Regex leading_zeros(R"((?<!\d)0+(?=\d))");
  version = leading_zeros.replace(version, "");
  const bool has_star = version.ends_with('*');
  if (has_star) version.erase(version.find_last_not_of(".*") + 1);
  if (version.empty()) return "*";
  if (comparison == "=" || (has_star && (comparison.empty() || comparison == "=="))) return version + ".*";
  if (has_star && comparison == "!=") return "!=" + version + ".*";
  return (comparison.empty() ? "==" : comparison) + version;
}

std::string canonical_version(const std::string& constraints) {
  static const Regex constraint(R"(([=<>!~]*)([^,|()]+))");
  std::string result;
  std::size_t done = 0;
  for (const auto& match : constraint.find_all(constraints)) {
    result += constraints.substr(done, match.begin - done) + canonical_constraint(match[1], match[2]);
    done = match.end;
  }
  return result + constraints.substr(done);
}

/// "x[version='1.*', build=y]" as "x 1.* y". Brackets with other keys stay.
std::string without_brackets(const std::string& match_spec) {
  static const Regex bracketed(R"(([^\[]+?)\s*\[((?:\s*(?:version|build)\s*=\s*(?:"[^"]*"|'[^']*'|[^,\]]+),?)+)\])");
  static const Regex field(R"re((version|build)\s*=\s*(?|"([^"]*)"|'([^']*)'|([^,\]]+)))re");
  const auto match = bracketed.full_match(match_spec);
  if (!match) return match_spec;
  auto parts = words(canonical_spec((*match)[1]));
  if (parts.size() == 1) parts.emplace_back("*");
  parts.resize(3);
  for (const auto& found : field.find_all((*match)[2])) parts[found[1] == "version" ? 1 : 2] = found[2];
  return std::string(trim(join(parts, " ")));
}

Requirement read_pin(const yaml::Node& node) {
  const bool subpackage = node.contains("pin_subpackage");
  if (!subpackage && !node.contains("pin_compatible")) {
    throw InputError(node.where(), "expected a requirement such as 'zlib >=1.2', but found a map");
  }
  const auto arguments = node[subpackage ? "pin_subpackage" : "pin_compatible"];
  Pin pin{.kind = subpackage ? Pin::Kind::subpackage : Pin::Kind::compatible,
          .name = lower(arguments.required("name").text()),
          .lower_bound = arguments["lower_bound"].text_or(""),
          .upper_bound = arguments["upper_bound"].text_or(""),
          .exact = arguments["exact"].boolean_or(false),
          .build = arguments["build"].text_or("")};
  return {.spec = pin.name, .pin = pin, .where = node.where()};
}

}  // namespace

std::string canonical_spec(std::string_view match_spec) {
  static const Regex loose_spaces(R"(\s+(?=[,|)])|(?<=[,|(=<>])\s+)");
  static const Regex name_then_equals(R"(^([^\s=<>!~\[]+)=)");
  // Name, version and build. An `=` after a letter, digit or star starts the build.
  static const Regex parts(R"(((?:\S+::)?[\w.+-]++)\s*((?:[^\s=\[]|(?<![\w*])=)*+)(?:[\s=]+([\w.*+]+))?)");
  const auto text = loose_spaces.replace(without_brackets(std::string(trim(match_spec))), "");
  const auto match = parts.full_match(name_then_equals.replace(text, "$1 ="));
  if (!match) return std::string(trim(match_spec));
  auto version = (*match)[2];
  const auto build = (*match)[3];
  // "x=1.0=h0_0" names one version, though "x=1.0" does not.
  if (!build.empty() && version.starts_with('=') && !version.starts_with("==")) version.erase(0, 1);
  return std::string(trim(fmt::format("{} {} {}", (*match)[1], canonical_version(version), build)));
}

std::string spec_with_variant(std::string_view name, std::string_view value) {
  static const Regex plain_version("[A-Za-z0-9.]+");
  return canonical_spec(fmt::format("{} {}{}", name, plain_version.full_match(value) ? "=" : "", value));
}

Requirements read_requirements(const yaml::Node& list) {
  Requirements requirements;
  for (const auto& item : list.items()) {
    if (item.is_map()) {
      requirements.push_back(read_pin(item));
    } else if (!item.is_null()) {
      auto text = canonical_spec(item.text());
      spec::check_match_spec(text, item.where());
      requirements.push_back({.spec = std::move(text), .where = item.where()});
    }
  }
  return requirements;
}

bool is_bare(const Requirement& requirement) {
  return !requirement.pin && requirement.spec.find_first_of(" [:") == std::string::npos;
}

}  // namespace pkgbuild::recipe::v1
