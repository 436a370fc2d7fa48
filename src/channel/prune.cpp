#include "pkgbuild/channel/prune.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "pkgbuild/base/regex.hpp"
#include "selection.hpp"
#include "variant_key.hpp"

namespace pkgbuild::channel {
namespace {

/// Files of a listing, which outlives them.
using Files = std::vector<const StoredFile*>;
using FileSet = std::set<const StoredFile*>;

/// The builds of one variant under one label, newest first.
using Series = Files;

void check_rules(const PruneRules& rules) {
  if (!rules.keep && !rules.older_than && !rules.max_size) {
    throw InputError("pruning needs a rule", "give --keep, --older-than or --max-size");
  }
  if (rules.keep == 0U) throw InputError("--keep must be at least 1: a variant's last build always stays");
  std::ranges::for_each(rules.labels, check_label);
}

bool has_any_label(const StoredFile& file, const Strings& labels) {
  return std::ranges::any_of(labels, [&](const std::string& label) { return contains(file.labels, label); });
}

std::uint64_t freed_by(const StoredFile& file, const PruneRules& rules) {
  return has_other_label(file, rules.labels) ? 0 : file.record.size;
}

std::uint64_t total_size(const Listing& listing) {
  std::uint64_t size = 0;
  for (const StoredFile& file : listing.files) size += file.record.size;
  return size;
}

/// Variants that differ by their hash alone, as for other architectures, are in one series, because a hash also changes
/// when a pin does. They show as several files of one version. If every newer version has fewer files, one that has no
/// successor there is the last of its variant, and so has no newer build.
std::map<const StoredFile*, std::size_t> count_newer_builds(const Series& series) {
  const auto same_build = [](const StoredFile* left, const StoredFile* right) {
    return compare_builds(left->record, right->record) == 0;
  };
  std::map<const StoredFile*, std::size_t> counts;
  std::set<std::string> newer_strings;
  std::size_t newer = 0;
  std::size_t most_files = 0;
  for (const auto files : std::views::chunk_by(series, same_build)) {
    for (const StoredFile* file : files) {
      const bool is_last = files.size() > most_files && !newer_strings.contains(file->record.build);
      counts[file] = is_last ? 0 : newer;
    }
    for (const StoredFile* file : files) newer_strings.insert(file->record.build);
    most_files = std::max(most_files, files.size());
    ++newer;
  }
  return counts;
}

class Chooser {
 public:
  Chooser(const Listing& listing, const PruneRules& rules) : listing_(listing), rules_(rules) {
    std::map<std::string, std::map<std::string, Series>> grouped;
    for (const StoredFile& file : listing.files) {
      if (!has_any_label(file, rules.labels) || !has_name(file.record, rules.names)) continue;
      auto& of_package = grouped[comparable_name(file.record, file.record.name)];
      const std::string variant = variant_key(file.record);
      for (const std::string& label : file.labels) {
        if (contains(rules.labels, label)) of_package[label + "|" + variant].push_back(&file);
      }
    }
    for (auto& [name, of_package] : grouped) {
      for (auto& [key, series] : of_package) {
        std::ranges::stable_sort(series, [](const StoredFile* left, const StoredFile* right) {
          return compare_builds(left->record, right->record) > 0;
        });
        series_[name].push_back(std::move(series));
      }
    }
  }

  Files choose(UnixTime time) {
    Files allowed = allowed_by_count_and_age(time);
    const std::uint64_t size = total_size(listing_);
    const std::uint64_t excess = size - std::min(size, rules_.max_size.value_or(0));
    FileSet doomed;
    // Pins can save some of the oldest, so with a size limit more are taken until it is met.
    for (std::size_t taken = 0; taken < allowed.size();) {
      std::uint64_t freed = 0;
      for (const StoredFile* file : doomed) freed += freed_by(*file, rules_);
      if (rules_.max_size && freed >= excess) break;
      while (taken < allowed.size() && (!rules_.max_size || freed < excess))
        freed += freed_by(*allowed[taken++], rules_);
      doomed = {allowed.begin(), allowed.begin() + static_cast<std::ptrdiff_t>(taken)};
      save_pinned(doomed);
    }
    std::erase_if(allowed, [&](const StoredFile* file) { return !doomed.contains(file); });
    return allowed;
  }

 private:
  [[nodiscard]] bool may_remove(const StoredFile* file) const {
    return rules_.may_remove ? rules_.may_remove(file->record) : is_development_build(file->record);
  }

  /// Oldest upload first, and of two from one second the older build.
  Files allowed_by_count_and_age(UnixTime time) {
    std::map<const StoredFile*, std::size_t> newer_builds;
    for (const auto& [name, all_series] : series_) {
      for (Series series : all_series) {
        std::erase_if(series, [&](const StoredFile* file) { return !may_remove(file); });
        for (const auto& [file, newer] : count_newer_builds(series)) {
          // A file with several labels is as new as it is under any of them.
          std::size_t& least = newer_builds.try_emplace(file, newer).first->second;
          least = std::min(least, newer);
        }
      }
    }
    Files allowed;
    for (const auto& [file, newer] : newer_builds) {
      const bool is_old = !rules_.older_than || time - file->uploaded > rules_.older_than->count();
      if (newer >= rules_.keep.value_or(1) && is_old) allowed.push_back(file);
    }
    std::ranges::stable_sort(allowed, [&](const StoredFile* left, const StoredFile* right) {
      if (left->uploaded != right->uploaded) return left->uploaded < right->uploaded;
      return newer_builds.at(left) > newer_builds.at(right);
    });
    return allowed;
  }

  /// Each series is judged alone: another GPU's build may match a pin's text, but cannot stand in for this one.
  void save_pinned(FileSet& doomed) const {
    Files unchecked;
    for (const StoredFile& file : listing_.files) {
      if (!doomed.contains(&file) || has_other_label(file, rules_.labels)) unchecked.push_back(&file);
    }
    std::set<std::string> checked;
    while (!unchecked.empty()) {
      const spec::Record& dependent = unchecked.back()->record;
      unchecked.pop_back();
      for (const std::string& dependency : dependent.depends) {
        const auto found = series_.find(dependency_name(dependent, dependency));
        if (found == series_.end() || !checked.insert(dependent.subdir + "|" + dependency).second) continue;
        for (const Series& series : found->second) {
          const StoredFile* pinned = last_match(series, doomed, dependent, dependency);
          if (doomed.erase(pinned) > 0) unchecked.push_back(pinned);
        }
      }
    }
  }

  /// The newest build that satisfies the dependency, if none that does would stay.
  static const StoredFile* last_match(const Series& series, const FileSet& doomed, const spec::Record& dependent,
                                      const std::string& dependency) {
    const StoredFile* newest = nullptr;
    for (const StoredFile* file : series) {
      if (!satisfies(file->record, dependent, dependency)) continue;
      if (!doomed.contains(file)) return nullptr;
      if (newest == nullptr) newest = file;
    }
    return newest;
  }

  const Listing& listing_;
  const PruneRules& rules_;
  /// By package name.
  std::map<std::string, std::vector<Series>> series_;
};

}  // namespace

bool is_development_build(const spec::Record& record) {
  static const Regex dev_part("(?i)^[^+]*(?<![a-z])dev(?![a-z])");
  return dev_part.search(record.version).has_value();
}

std::vector<StoredFile> choose_for_pruning(const Listing& listing, const PruneRules& rules, UnixTime time) {
  check_rules(rules);
  if (!listing.problems.empty()) {
    throw Failure("nothing was pruned, because the listing is incomplete: " + join(listing.problems, "; "),
                  "repair or remove what cannot be read");
  }
  std::vector<StoredFile> chosen;
  try {
    for (const StoredFile* file : Chooser(listing, rules).choose(time)) chosen.push_back(*file);
  } catch (const InputError& error) {
    throw Failure(fmt::format("nothing was pruned, because the listing is malformed: {}", error.what()));
  }
  return chosen;
}

Pruned prune(Destination& destination, const PruneRules& rules, bool dry_run) {
  check_rules(rules);
  bool is_recovered = true;
  try {
    if (!dry_run) destination.recover();
  } catch (const Failure&) {
    // Putting a file back may need the room that pruning makes. The second try reports what is left.
    is_recovered = false;
  }
  // All packages, whatever `rules.names` says: any of them may pin one of those.
  const Listing listing = destination.list({});
  Pruned pruned{.files = choose_for_pruning(listing, rules, now())};
  for (const StoredFile& file : pruned.files) pruned.freed += freed_by(file, rules);
  pruned.remaining = total_size(listing) - pruned.freed;
  if (!dry_run && !pruned.files.empty()) destination.remove(pruned.files, rules.labels);
  if (!is_recovered) destination.recover();
  return pruned;
}

}  // namespace pkgbuild::channel
