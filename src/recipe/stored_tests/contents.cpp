#include <set>

#include "pkgbuild/base/globset.hpp"
#include "pkgbuild/recipe/stored_tests.hpp"

namespace pkgbuild::recipe {
namespace {

/// The pattern of whole paths that an entry of this kind stands for.
std::string full_pattern(const std::string& kind, const std::string& entry) {
  if (kind == "bin" || kind == "include") return fmt::format("{}/{}", kind, entry);
  if (kind == "lib") {
    const bool has_suffix = entry.ends_with(".so") || entry.contains(".so.") || entry.ends_with(".a");
    return has_suffix ? "lib/" + entry : "lib/{,lib}" + entry + ".so{,.*}";
  }
  if (kind == "site_packages") {
    const auto below = entry.contains('/') ? entry : replace_all(entry, ".", "/") + "{.py,/__init__.py}";
    return "{,lib/python*/}site-packages/" + below;
  }
  return entry;
}

Strings matches(const std::string& pattern, const Strings& paths) {
  Strings found;
  for (const auto& path : paths) {
    if (globset_match(pattern, path)) found.push_back(path);
  }
  return found;
}

}  // namespace

Strings check_contents(const ContentsTest& test, const Strings& paths) {
  Strings faults;
  std::set<std::string> expected;
  for (const auto& [kind, entries] : test.exists) {
    for (const auto& entry : entries) {
      const auto found = matches(full_pattern(kind, entry), paths);
      if (found.empty()) faults.push_back(fmt::format("no file matches {}", full_pattern(kind, entry)));
      expected.insert(found.begin(), found.end());
    }
  }
  for (const auto& [kind, entries] : test.not_exists) {
    for (const auto& entry : entries) {
      for (const auto& path : matches(full_pattern(kind, entry), paths)) {
        faults.push_back(fmt::format("{} is in the package, though '{}' must not be", path, entry));
      }
    }
  }
  for (const auto& path : paths) {
    if (test.strict && !expected.contains(path))
      faults.push_back(fmt::format("{} is not among the files listed", path));
  }
  return faults;
}

}  // namespace pkgbuild::recipe
