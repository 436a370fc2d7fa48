#include "specs.hpp"

#include <algorithm>

#include "../v1/requirements.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::recipe::meta {
namespace {

bool is_exact(const std::string& spec) {
  return words(spec).size() > 2 && spec.find_first_of("<>*") == std::string::npos;
}

/// "name version build", without a channel, and without `==` before a single version.
std::string index_form(const std::string& spec) {
  static const Regex left_out(R"(^\S+::|(?<= )==(?=[^,|]*$))");
  return left_out.replace(v1::canonical_spec(spec), "");
}

}  // namespace

std::string with_wildcard(const std::string& spec) {
  static const Regex name_and_version(R"([\w.-]+ [\w.-]+)");
  return name_and_version.full_match(spec) ? spec + ".*" : spec;
}

Strings simplified(const Strings& written) {
  const Strings specs = written | std::views::transform(index_form) | std::ranges::to<Strings>();
  std::set<std::string> kept;
  for (const std::string& spec : specs) {
    const std::string name = spec.substr(0, spec.find(' '));
    const bool is_implied = std::ranges::any_of(specs, [&](const std::string& other) {
      return other.starts_with(name + " ") && (spec == name || (is_exact(other) && !is_exact(spec)));
    });
    if (!is_implied) kept.insert(spec);
  }
  return {kept.begin(), kept.end()};
}

}  // namespace pkgbuild::recipe::meta
