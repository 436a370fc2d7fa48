#include "confine.hpp"

#include <algorithm>
#include <set>

#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::env {
namespace {

Strings listed_paths(const fs::path& folder) {
  if (!fs::exists(folder / "info/paths.json")) {
    return fs::exists(folder / "info/files") ? lines(read_file(folder / "info/files")) : Strings();
  }
  const Json listed = Json::load(folder / "info/paths.json");
  Strings paths;
  for (const Json& entry : listed["paths"].array()) paths.push_back(entry["_path"].string());
  return paths;
}

/// Follows the links that a prefix has or will have. Since the order of installation is not known, a path that is a
/// link in one package and a folder in another counts as both.
class FuturePrefix {
 public:
  explicit FuturePrefix(fs::path root) : root_(std::move(root)) {}

  /// Whether that is news.
  bool add_link(const fs::path& path, const fs::path& target) {
    bool added = false;
    for (const fs::path& folder : places_of(path.parent_path())) {
      added |= links_[folder / path.filename()].insert(target).second;
    }
    return added;
  }

  /// Where `folder` may really be, relative to the prefix. Throws if that may be outside.
  [[nodiscard]] std::set<fs::path> places_of(const fs::path& folder) const {
    constexpr std::size_t most_ways = 1000;
    std::set<fs::path> places;
    std::vector<fs::path> ways{folder};
    for (std::size_t way = 0; way < ways.size(); ++way) {
      const auto place = ways.size() < most_ways ? walk(fs::path(ways[way]), ways) : std::nullopt;
      if (!place)
        throw Failure(fmt::format("cannot install into {}: a link leads it outside the prefix", folder.string()));
      places.insert(*place);
    }
    return places;
  }

 private:
  /// Takes each part of `path` for a folder, and adds to `ways` where each link on it would lead.
  std::optional<fs::path> walk(const fs::path& path, std::vector<fs::path>& ways) const {
    if (path.is_absolute()) return std::nullopt;
    fs::path place;
    for (auto part = path.begin(); part != path.end(); ++part) {
      if (part->empty() || *part == ".") continue;
      if (*part == ".." && place.empty()) return std::nullopt;
      place = *part == ".." ? place.parent_path() : place / *part;
      for (const fs::path& target : targets_of(place)) {
        fs::path way = target.is_absolute() ? target.lexically_relative(root_) : place.parent_path() / target;
        for (auto rest = std::next(part); rest != path.end(); ++rest) way /= *rest;
        if (!std::ranges::contains(ways, way)) ways.push_back(way);
      }
    }
    return place;
  }

  [[nodiscard]] std::set<fs::path> targets_of(const fs::path& place) const {
    const auto known = links_.find(place);
    std::set<fs::path> targets = known == links_.end() ? std::set<fs::path>() : known->second;
    std::error_code no_link;
    if (const fs::path target = fs::read_symlink(root_ / place, no_link); !no_link) targets.insert(target);
    return targets;
  }

  fs::path root_;
  std::map<fs::path, std::set<fs::path>> links_;
};

}  // namespace

void check_names(const spec::Record& record) {
  for (const std::string& name : {record.file_name, record.stem()}) {
    if (name.contains('/') || name.starts_with('.'))
      throw Failure(fmt::format("a channel lists {:?}, which is no file name", name));
  }
}

void check_listed_paths(const spec::Record& record, const fs::path& folder) {
  const fs::path root = fs::canonical(folder);
  std::set<fs::path> checked;
  for (const fs::path path : listed_paths(folder)) {
    const bool climbs = path.is_absolute() || std::ranges::contains(path, fs::path(".."));
    if (climbs || (checked.insert(path.parent_path()).second &&
                   !is_inside(fs::weakly_canonical(root / path.parent_path()), root))) {
      throw Failure(fmt::format("{} lists {:?}, which lies outside the prefix", record.stem(), path.string()));
    }
  }
}

void check_links(std::span<const fs::path> packages, const fs::path& prefix) {
  std::vector<std::pair<fs::path, fs::path>> links;
  // libmamba's own records, and the entry points of noarch packages.
  std::set<std::string> folders{"conda-meta", "bin"};
  for (const fs::path& package : packages) {
    const std::size_t skipped = (package / "").native().size();
    for (const auto& entry : fs::recursive_directory_iterator(package)) {
      const std::string path = entry.path().native().substr(skipped);
      if (path.starts_with("info/")) continue;
      if (entry.is_symlink()) links.emplace_back(path, fs::read_symlink(entry.path()));
      if (const std::size_t slash = path.rfind('/'); slash != std::string::npos) folders.insert(path.substr(0, slash));
    }
  }
  // noarch packages name two folders by what they stand for.
  links.emplace_back("python-scripts", "bin");
  std::error_code no_python;
  std::set<std::string> libraries = folders;
  for (const auto& entry : fs::directory_iterator(prefix / "lib", no_python))
    libraries.insert("lib/" + entry.path().filename().string());
  for (const std::string& folder : libraries) {
    if (glob_match("lib/python*", folder)) links.emplace_back("site-packages", folder + "/site-packages");
  }

  FuturePrefix future(prefix);
  for (bool added = true; std::exchange(added, false);) {
    for (const auto& [path, target] : links) added |= future.add_link(path, target);
  }
  for (const std::string& folder : folders) std::ignore = future.places_of(folder);
}

}  // namespace pkgbuild::env
