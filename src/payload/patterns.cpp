#include "patterns.hpp"

#include <algorithm>
#include <span>

#include "pkgbuild/base/globset.hpp"

namespace pkgbuild::payload {
namespace {

using Parts = std::span<const std::string>;

bool python_glob(Parts pattern, Parts path) {
  if (pattern.empty() || path.empty()) return pattern.empty() && path.empty();
  const bool hidden = path.front().starts_with('.');
  if (pattern.front() == "**") {
    if (python_glob(pattern.subspan(1), path)) return true;
    return !hidden && ((pattern.size() == 1 && path.size() == 1) || python_glob(pattern, path.subspan(1)));
  }
  if (hidden && !pattern.front().starts_with('.')) return false;
  return wildcard_match(pattern.front(), path.front()) && python_glob(pattern.subspan(1), path.subspan(1));
}

Strings parts_of(std::string_view path) {
  Strings parts = words(path, "/");
  std::erase(parts, ".");
  return parts;
}

bool conda_build_picks(std::string_view pattern, const Strings& path) {
  if (pattern == "**") return true;
  if (pattern.empty()) return false;
  const Strings parts = parts_of(pattern);
  if (std::ranges::mismatch(parts, path).in1 == parts.end()) return true;
  return !pattern.ends_with('/') && python_glob(parts, path);
}

}  // namespace

bool picks(Dialect dialect, const Strings& patterns, std::string_view path) {
  if (patterns.empty()) return false;
  if (dialect == Dialect::rattler_build) return globset_covers(patterns, path);
  const Strings parts = parts_of(path);
  return std::ranges::any_of(patterns, [&](const std::string& pattern) { return conda_build_picks(pattern, parts); });
}

bool picks_by_name(Dialect dialect, const Strings& patterns, std::string_view path) {
  if (dialect == Dialect::rattler_build) return picks(dialect, patterns, path);
  return std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return wildcard_match(join(parts_of(fs::path(pattern).lexically_normal().native()), "/"), path);
  });
}

}  // namespace pkgbuild::payload
