#include "package_loads.hpp"

#include <algorithm>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::audit {
namespace {

/// Any folder will do that no RPATH names. What a path finds that climbs out of the prefix is a matter of chance.
constexpr std::string_view model_home = "/pkgbuild-audit";

std::string prefix_path(std::string_view path = "") {
  return fmt::format("{}/a/b/c/d/e/f/prefix{}", model_home, path);
}

/// A program among a wheel's scripts finds its libraries through the name of Python's folder.
std::string site_packages_for(const Inventory& inventory) {
  static const Regex python(R"(/python3\.\d+t?/)");
  for (const Binary& binary : inventory.binaries) {
    if (const auto match = python.search(join(binary.search_path, ":")))
      return prefix_path("/lib" + (*match)[0] + "site-packages");
  }
  return prefix_path("/lib/python3/site-packages");
}

std::vector<std::pair<std::string, std::string>> places_of(const Inventory& inventory, const Claims& claims) {
  if (inventory.root.empty()) return {{"", ""}};
  if (claims.kind != Claims::Kind::wheel) return {{"", prefix_path()}};
  const std::string site_packages = site_packages_for(inventory);
  const auto is_data = [](const std::string& path) { return path.substr(0, path.find('/')).ends_with(".data"); };
  const auto member = std::ranges::find_if(inventory.paths, is_data);
  if (member == inventory.paths.end()) return {{"", site_packages}};
  const std::string data = member->substr(0, member->find('/'));
  return {{data + "/purelib/", site_packages},
          {data + "/platlib/", site_packages},
          {data + "/scripts/", prefix_path("/bin")},
          {data + "/data/", prefix_path()},
          {"", site_packages}};
}

/// A module's faults in its host's symbols are none, and neither is a library that the system may well have.
bool is_sound(const Load& load, const PackageLoads& loads, std::uint16_t machine) {
  return std::ranges::all_of(load.faults, [&](const LoadFault& fault) {
    if (fault.kind == LoadFault::Kind::symbol) return fault.in_doubt || is_host_symbol(fault.name);
    return fault.kind == LoadFault::Kind::missing && fault.decoy == LoadFault::Decoy::none &&
           loads.libraries_named(name_of(fault.library), machine).empty();
  });
}

}  // namespace

PackageLoads::PackageLoads(const Inventory& inventory, const Claims& claims, const Catalog& catalog,
                           BuildFolders* build)
    : inventory_(inventory),
      places_(places_of(inventory, claims)),
      layout_(layers(build)),
      loader_(layout_, catalog, settings(claims)) {
  std::map<std::string, Strings> links;
  for (const std::string& path : inventory.paths) {
    own_.emplace(installed(path), path);
    by_name_.emplace(name_of(path), path);
  }
  for (const std::string& link : inventory.links)
    links[layout_.resolve(installed(link)).path].push_back(installed(link));
  for (const Binary& binary : inventory.binaries) {
    if (!binary.loadable) continue;
    own_.emplace(installed(binary.path), binary.path);
    binaries_.emplace(installed(binary.path), &binary);
  }

  std::set<std::string> loaded_by_others;
  for (const auto& [path, binary] : binaries_) {
    // In a sysroot, glibc's libraries are for the linker.
    if (catalog.library_is_in("glibc", binary->soname)) continue;
    try {
      const Load& load = outcomes_.emplace_back(binary, load_by_any_name(path, links[path])).load;
      if (!load.files.empty() && is_sound(load, *this, binary->machine))
        loaded_by_others.insert(load.files.begin() + 1, load.files.end());
    } catch (const InputError& error) {
      if (error.where().file == binary->file || inventory.root.empty()) corrupt_[binary->path] = error.what();
    }
  }
  for (Outcome& outcome : outcomes_) {
    if (loaded_by_others.contains(installed(outcome.binary->path))) outcome.load.faults.clear();
  }
}

/// $ORIGIN is the folder of the link by which a library is opened, so each link may be the one that works.
Load PackageLoads::load_by_any_name(const std::string& path, const Strings& links) {
  Load best = loader_.load(path);
  std::set<std::string> tried = {folder_of(path)};
  for (const std::string& link : links) {
    if (best.faults.empty() || !tried.insert(folder_of(link)).second) continue;
    Load other = loader_.load(link);
    const std::uint16_t machine = binaries_.at(path)->machine;
    if (!is_sound(best, *this, machine) && is_sound(other, *this, machine)) best = std::move(other);
  }
  std::erase_if(best.faults, [&](const LoadFault& fault) { return !is_own(fault.user); });
  return best;
}

std::vector<Layout::Layer> PackageLoads::layers(BuildFolders* build) const {
  if (inventory_.root.empty()) return {{.folder = "/"}};
  std::vector<Layout::Layer> found;
  for (const auto& [folder, place] : places_) found.push_back({.folder = inventory_.root / folder, .at = place});
  const BuildSubject* subject = build == nullptr ? nullptr : &build->subject();
  // Reading the host's records takes time, which a package of scripts and headers is spared.
  const bool has_needs = !inventory_.binaries.empty() || !inventory_.links.empty();
  if (subject != nullptr && !subject->wheel && has_needs) {
    found.push_back({.folder = subject->host_prefix, .at = prefix_path(), .only = &build->files_of_run_requirements()});
  }
  if (subject != nullptr && subject->wheel && !subject->pip_packages.empty()) {
    found.push_back({.folder = subject->pip_packages, .at = places_.back().second});
  }
  // An empty layer, so that what the prefix lacks is missing, and not somewhere on the user's system.
  found.push_back({.folder = "/dev/null", .at = std::string(model_home)});
  return found;
}

Loader::Settings PackageLoads::settings(const Claims& claims) const {
  // conda's Python, like its other programs, has the environment's lib folder as its DT_RPATH.
  return {.host_rpath = claims.kind == Claims::Kind::conda ? Strings{prefix_path("/lib")} : Strings{},
          .prefix = claims.kind == Claims::Kind::conda ? prefix_path() : "",
          .is_judged = [this](const std::string& path) { return is_own(path); }};
}

std::string PackageLoads::installed(const std::string& path) const {
  if (inventory_.root.empty()) return real_path(path);
  const auto place = std::ranges::find_if(places_, [&](const auto& each) { return path.starts_with(each.first); });
  return place->second + "/" + path.substr(place->first.size());
}

std::string PackageLoads::shown(const std::string& installed_path) const {
  if (const auto own = own_.find(installed_path); own != own_.end()) return own->second;
  for (const std::string& folder : {places_.back().second + "/", prefix_path("/")}) {
    if (folder != "/" && installed_path.starts_with(folder)) return installed_path.substr(folder.size());
  }
  return installed_path;
}

Strings PackageLoads::libraries_named(const std::string& name, std::uint16_t machine) const {
  Strings found;
  const auto [first, last] = by_name_.equal_range(name);
  for (const auto& [key, path] : std::ranges::subrange(first, last)) {
    const auto binary = binaries_.find(layout_.resolve(installed(path)).path);
    if (binary != binaries_.end() && binary->second->machine == machine && !binary->second->program)
      found.push_back(path);
  }
  return found;
}

bool PackageLoads::exports(std::string_view symbol) const {
  return std::ranges::any_of(binaries_, [&](const auto& each) {
    return !corrupt_.contains(each.second->path) && loader_.defines(each.first, symbol);
  });
}

}  // namespace pkgbuild::audit
