#include <algorithm>
#include <set>

#include "pkgbuild/base/json.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

/// `paths` by the name of the package that installed them.
std::map<std::string, Strings> by_owner(const Request& request, std::set<std::string> paths) {
  std::map<std::string, Strings> groups;
  for (const auto& [record_path, stamp] : request.installed.files) {
    if (paths.empty()) break;
    const fs::path file = request.prefix / record_path;
    if (!glob_match("conda-meta/*.json", record_path) || !fs::exists(file)) continue;
    const Json record = Json::load(file);
    const std::string owner = "the host package " + record["name"].string_or(file.stem().native());
    for (const std::string& path : record["files"].strings()) {
      if (paths.erase(path) != 0) groups[owner].push_back(path);
    }
  }
  for (const std::string& path : paths) groups["the host environment"].push_back(path);
  return groups;
}

}  // namespace

void report_damage(const Request& request, const Snapshot& now, const Strings& selected, Reporter& reporter) {
  std::set<std::string> changed;
  std::set<std::string> removed;
  for (const auto& [path, stamp] : request.installed.files) {
    // Python refreshes stale bytecode by itself.
    if (path.ends_with(".pyc") || path.starts_with("conda-meta/")) continue;
    const auto current = now.files.find(path);
    if (current == now.files.end()) {
      removed.insert(path);
    } else if (current->second != stamp && !std::ranges::binary_search(selected, path)) {
      changed.insert(path);
    }
  }
  for (const auto& [owner, paths] : by_owner(request, std::move(changed))) {
    reporter.warning({}, fmt::format("the script overwrote {} of {}; {} gets such files only through "
                                     "always_include_files",
                                     first_few(paths), owner, request.package_name));
  }
  for (const auto& [owner, paths] : by_owner(request, std::move(removed))) {
    reporter.warning({}, fmt::format("the script removed {} of {}", first_few(paths), owner));
  }
}

}  // namespace pkgbuild::payload
