#include "pins.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "dependency.hpp"
#include "pkgbuild/base/machine.hpp"
#include "requirement.hpp"
#include "selection.hpp"

namespace pkgbuild::channel {
namespace {

/// Whatever satisfies a dependency lies between these versions, ends included, and has such a build string.
struct Bounds {
  Strings lowest;
  Strings highest;
  std::string build;
};

std::string package_key(const spec::Record& record, const std::string& name) {
  return (is_wheel(record) ? "wheel " : "conda ") + name;
}

/// All that starts with "1.25" lies between "1.24" and "1.26".
void add_prefix(Bounds& bounds, std::string_view prefix) {
  prefix = prefix.substr(0, prefix.find_last_not_of(".*") + 1);
  const std::size_t digits = prefix.find_last_not_of("0123456789") + 1;
  const auto number = parse_integer(prefix.substr(digits));
  if (!number || *number == std::numeric_limits<std::int64_t>::max()) return;
  if (*number > 0) bounds.lowest.push_back(fmt::format("{}{}", prefix.substr(0, digits), *number - 1));
  bounds.highest.push_back(fmt::format("{}{}", prefix.substr(0, digits), *number + 1));
}

void add_clause(Bounds& bounds, std::string_view operation, std::string_view version) {
  version = version.substr(0, version.find('+'));
  const bool is_equality = operation.empty() || operation.starts_with('=');
  if (is_equality && (operation == "=" || version.ends_with('*'))) return add_prefix(bounds, version);
  if (operation == "!=" || version.contains('*')) return;
  if (!operation.starts_with('<')) bounds.lowest.emplace_back(version);
  if (is_equality || operation.starts_with('<')) bounds.highest.emplace_back(version);
  if (operation == "~=") add_prefix(bounds, version.substr(0, version.rfind('.')));
}

Bounds bounds_of(const spec::Record& dependent, const std::string& text) {
  Bounds bounds;
  if (is_wheel(dependent)) {
    for (const auto& [operation, version] : Requirement::parse(text).clauses) add_clause(bounds, operation, version);
    return bounds;
  }
  const CondaDependency dependency = CondaDependency::parse(text);
  if (!dependency.build.starts_with('^')) bounds.build = lower(dependency.build);
  if (dependency.version.find_first_of("|(^") != std::string::npos) return bounds;
  for (const std::string_view clause : words(dependency.version, ", ")) {
    const std::size_t start = std::min(clause.find_first_not_of("<>=!~"), clause.size());
    add_clause(bounds, clause.substr(0, start), clause.substr(start));
  }
  return bounds;
}

/// Public ranks, ends included.
struct RankRange {
  std::size_t lowest = 0;
  std::size_t highest = std::numeric_limits<std::size_t>::max();

  RankRange(const Bounds& bounds, const PackageSeries& package) {
    for (const std::string& version : bounds.lowest) lowest = std::max(lowest, package.rank_of(version).value_or(0));
    for (const std::string& version : bounds.highest) {
      highest = std::min(highest, package.rank_of(version).value_or(highest));
    }
  }

  [[nodiscard]] std::span<const RankedFile> of(const Series& series) const {
    const auto first = std::ranges::lower_bound(series, highest, std::greater(), &RankedFile::public_rank);
    return {first, std::ranges::upper_bound(first, series.end(), lowest, std::greater(), &RankedFile::public_rank)};
  }
};

bool has_build(const RankedFile& file, const std::string& pattern) {
  if (pattern.empty()) return true;
  const std::string build = lower(file.record().build);
  return pattern.contains('*') ? wildcard_match(pattern, build) : pattern == build;
}

}  // namespace

Pins::Pins(const Listing& listing, const std::vector<const StoredFile*>& candidates, const Strings& labels) {
  std::map<std::string, std::vector<const StoredFile*>> files;
  for (const StoredFile* file : candidates) {
    files[package_key(file->record, comparable_name(file->record, file->record.name))].push_back(file);
  }
  std::map<std::string, Strings> versions;
  for (const std::string& key : files | std::views::keys) versions[key];
  std::unordered_set<std::string> seen;
  for (const StoredFile& file : listing.files) {
    for (const std::string& dependency : file.record.depends) {
      if (!seen.insert(package_key(file.record, dependency)).second) continue;
      const std::string key = package_key(file.record, dependency_name(file.record, dependency));
      if (!files.contains(key)) continue;
      const Bounds bounds = bounds_of(file.record, dependency);
      append(versions[key], bounds.lowest);
      append(versions[key], bounds.highest);
    }
  }
  const DeclaredVariants declared(listing.files);
  const auto keys = files | std::views::keys | std::ranges::to<Strings>();
  std::vector<std::optional<PackageSeries>> series(keys.size());
  parallel_for(keys.size(), [&](std::size_t index) {
    series[index].emplace(files.at(keys[index]), labels, versions.at(keys[index]), declared);
  });
  for (const auto [key, of_package] : std::views::zip(keys, series)) packages_.emplace(key, std::move(*of_package));
}

std::vector<const Series*> Pins::all_series() const {
  std::vector<const Series*> all;
  for (const PackageSeries& package : packages_ | std::views::values) {
    for (const Series& series : package.all()) all.push_back(&series);
  }
  return all;
}

const Series& Pins::with_build(const Series& series, const std::string& pattern) {
  const auto [known, is_new] = by_build_.try_emplace({&series, pattern});
  if (is_new) {
    std::ranges::copy_if(series, std::back_inserter(known->second),
                         [&](const RankedFile& file) { return has_build(file, pattern); });
  }
  return known->second;
}

std::vector<const StoredFile*> Pins::newly_pinned_by(const spec::Record& dependent) {
  constexpr std::size_t short_range = 16;
  std::vector<const StoredFile*> pinned;
  for (const std::string& dependency : dependent.depends) {
    if (!followed_.insert(dependent.subdir + "|" + dependency).second) continue;
    const auto package = packages_.find(package_key(dependent, dependency_name(dependent, dependency)));
    if (package == packages_.end()) continue;
    const Bounds bounds = bounds_of(dependent, dependency);
    const RankRange range(bounds, package->second);
    for (const Series& series : package->second.all()) {
      if (!install_together(series.front().record(), dependent)) continue;
      std::span<const RankedFile> files = range.of(series);
      if (files.size() > short_range && !bounds.build.empty()) files = range.of(with_build(series, bounds.build));
      const RankedFile* newest = nullptr;
      for (const RankedFile& file : files) {
        if (newest != nullptr && file.order() != newest->order()) break;
        if (!has_build(file, bounds.build) || !satisfies(file.record(), dependent, dependency)) continue;
        newest = &file;
        pinned.push_back(file.file);
      }
    }
  }
  return pinned;
}

}  // namespace pkgbuild::channel
