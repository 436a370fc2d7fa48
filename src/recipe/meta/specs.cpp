#include "specs.hpp"

#include <algorithm>

#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::recipe::meta {
namespace {

bool is_exact(const std::string& spec) {
  return words(spec).size() > 2 && spec.find_first_of("<>*") == std::string::npos;
}

}  // namespace

std::string with_wildcard(const std::string& spec) {
  static const Regex name_and_version(R"([\w.-]+ [\w.-]+)");
  return name_and_version.full_match(spec) ? spec + ".*" : spec;
}

Strings simplified(const Strings& specs) {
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
