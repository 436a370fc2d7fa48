#include "pkgbuild/base/globset.hpp"

#include <algorithm>

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {
namespace {

constexpr int max_alternatives = 10'000;

bool matches_an_alternative(const std::string& pattern, std::string_view path, int& tried) {
  if (++tried > max_alternatives)
    throw InputError(fmt::format("a pattern has more than {} alternatives", max_alternatives));
  const auto close = pattern.find('}');
  const auto open = pattern.rfind('{', close);
  if (close == std::string::npos || open == std::string::npos) return wildcard_match(pattern, path);
  return std::ranges::any_of(split(pattern.substr(open + 1, close - open - 1), ','), [&](const std::string& choice) {
    return matches_an_alternative(pattern.substr(0, open) + choice + pattern.substr(close + 1), path, tried);
  });
}

bool covers(std::string_view pattern, std::string_view path) {
  if (pattern.starts_with("./")) pattern.remove_prefix(2);
  if (pattern.empty() || pattern == ".") return true;
  return globset_match(fmt::format("{}{}", pattern, pattern.ends_with('/') ? "*" : "{,/*}"), path);
}

}  // namespace

bool globset_match(std::string_view pattern, std::string_view path) {
  const auto rooted = replace_all(fmt::format("/{}", pattern), "/**/", "/{,*/}");
  int tried = 0;
  return matches_an_alternative(replace_all(rooted.substr(1), "**", "*"), path, tried);
}

bool globset_covers(const Strings& patterns, std::string_view path) {
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return covers(pattern, path); });
}

bool globset_selects(const Strings& include, const Strings& exclude, std::string_view path) {
  return (include.empty() || globset_covers(include, path)) && !globset_covers(exclude, path);
}

}  // namespace pkgbuild
