#include "publish.hpp"

#include <algorithm>
#include <set>

#include "../packages.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/channel/prune.hpp"
#include "pkgbuild/channel/upload.hpp"
#include "pkgbuild/nightly/versions.hpp"

namespace pkgbuild::nightly {
namespace {

/// One package on its way to one destination.
struct Parcel {
  CellResult* result = nullptr;
  const Cell* cell = nullptr;
  const Package* package = nullptr;
};

/// All that goes to one label of one destination in the same way.
struct Batch {
  Destination destination;
  std::string label;
  bool replace = false;
  std::vector<Parcel> parcels;

  [[nodiscard]] std::string place() const { return fmt::format("{} {}", redact(destination.name), label); }
};

/// Which build of each cell each place has had, so that an unchanged cell is sent only where it is still owed.
class Ledger {
 public:
  explicit Ledger(const Store& store)
      : file_(store.root() / "published.json"), record_(fs::exists(file_) ? load_record(file_) : Json()) {}

  [[nodiscard]] bool has(const Batch& batch, const CellResult& result) const {
    return record_["places"][batch.place()][result.id]["built_in"].string_or("") == result.built_in;
  }
  void note(const Batch& batch, const CellResult& result) {
    Strings files;
    for (const Package& package : result.packages) files.push_back(package.file.filename());
    record_.member("places")
        .member(batch.place())
        .set(result.id, Json::Object{{"built_in", result.built_in}, {"files", files}});
  }
  /// The names of the files that the place last got from each of the plan's cells.
  [[nodiscard]] std::set<std::string> newest_files(const Batch& batch, const PlanFile& plan) const {
    std::set<std::string> files;
    for (const Cell& cell : plan.cells) {
      for (const std::string& file : record_["places"][batch.place()][cell.id]["files"].strings()) files.insert(file);
    }
    return files;
  }
  void save() const { save_record(file_, record_); }

 private:
  fs::path file_;
  Json record_;
};

std::vector<Batch> batches_of(const PlanFile& plan, Run& run) {
  std::vector<Batch> batches;
  for (CellResult& result : run.cells) {
    if (!result.has_packages() || !result.withheld.empty()) continue;
    const Cell& cell = plan.cell(result.id);
    const Publishing& publish = cell.settings.publish;
    for (const Package& package : result.packages) {
      for (const Destination& destination : destinations_for(package, publish)) {
        const Batch wanted{
            .destination = destination, .label = publish.label, .replace = publish.if_exists == IfExists::replace};
        const auto known = std::ranges::find_if(batches, [&](const Batch& batch) {
          return batch.destination.name == destination.name && batch.label == wanted.label &&
                 batch.replace == wanted.replace;
        });
        Batch& batch = known != batches.end() ? *known : batches.emplace_back(wanted);
        batch.parcels.push_back({.result = &result, .cell = &cell, .package = &package});
      }
    }
  }
  return batches;
}

std::string wording_of(channel::Outcome outcome) {
  if (outcome == channel::Outcome::unchanged) return "already there";
  if (outcome == channel::Outcome::skipped) return "skipped: another file of that name is there";
  return std::string(to_string(outcome));
}

class Publisher {
 public:
  Publisher(const Workspace& workspace, const Start& start, Run& run)
      : workspace_(workspace), start_(start), run_(run), ledger_(workspace.store) {}

  void send(const Batch& batch) {
    std::vector<Parcel> owed = batch.parcels;
    std::erase_if(owed, [&](const Parcel& parcel) { return ledger_.has(batch, *parcel.result); });
    if (owed.empty()) return;
    try {
      const auto destination = workspace_.open(batch.destination);
      for (const Parcel& parcel : owed) refuse_early(*destination, batch, parcel);
      std::erase_if(owed, [&](const Parcel& parcel) { return is_held_back(batch, parcel); });
      if (!owed.empty()) upload(*destination, batch, owed);
    } catch (const std::runtime_error& error) {
      for (const Parcel& parcel : owed) fail(batch, parcel, describe(error));
    }
    for (const Parcel& parcel : owed) {
      if (!has_failed(batch, parcel.result->id)) ledger_.note(batch, *parcel.result);
    }
    ledger_.save();
  }

  /// Each kind of version is counted by itself, so that nightlies never push out a release of the same name.
  void prune(const Batch& batch) {
    std::map<std::pair<std::int64_t, bool>, std::set<std::string>> names_by_rule;
    for (const Parcel& parcel : batch.parcels) {
      const std::int64_t keep = parcel.cell->settings.publish.keep;
      const bool nightly = parcel.cell->flavour.version == Flavour::Version::nightly;
      if (keep == 0 || has_failed(batch, parcel.result->id)) continue;
      names_by_rule[{keep, nightly}].insert(record_of(*parcel.package).name);
    }
    for (const auto& [rule, names] : names_by_rule) {
      const auto is_of_this_kind = [nightly = rule.second](const spec::Record& record) {
        return is_nightly_version(record.version) == nightly;
      };
      prune(batch, {.keep = rule.first,
                    .labels = {batch.label},
                    .names = {names.begin(), names.end()},
                    .may_remove = is_of_this_kind});
    }
  }

 private:
  [[nodiscard]] fs::path file_of(const Parcel& parcel) const { return workspace_.store.root() / parcel.package->file; }
  [[nodiscard]] bool has_failed(const Batch& batch, const std::string& cell) const {
    return failed_.contains({batch.destination.name, cell});
  }

  void fail(const Batch& batch, const Parcel& parcel, const std::string& problem) {
    failed_.insert({batch.destination.name, parcel.result->id});
    if (parcel.result->publish_error.empty()) parcel.result->publish_error = problem;
  }

  /// `upload` would hold back the whole set for one file that is refused.
  void refuse_early(const channel::Destination& destination, const Batch& batch, const Parcel& parcel) {
    try {
      const channel::Package package = channel::read_package(file_of(parcel));
      if (package.record.sha256 != parcel.package->sha256) {
        throw Failure(fmt::format("{} has changed since it was built", file_of(parcel).string()), "remove it");
      }
      destination.check(package, {batch.label});
    } catch (const std::runtime_error& error) {
      fail(batch, parcel, describe(error));
    }
  }

  bool is_held_back(const Batch& batch, const Parcel& parcel) {
    for (const std::string& need : start_.cell(parcel.result->id).needs) {
      if (has_failed(batch, need)) fail(batch, parcel, fmt::format("it needs {}, which was not published", need));
    }
    return has_failed(batch, parcel.result->id);
  }

  /// Cells that share an output each build its file; the first one's is sent.
  void upload(channel::Destination& destination, const Batch& batch, const std::vector<Parcel>& parcels) {
    std::map<std::string, std::vector<Parcel>> by_path;
    std::vector<fs::path> files;
    for (const Parcel& parcel : parcels) {
      auto& same = by_path[channel::path_in_channel(record_of(*parcel.package))];
      if (same.empty()) files.push_back(file_of(parcel));
      same.push_back(parcel);
    }
    const channel::UploadOptions options{
        .labels = {batch.label},
        .if_exists = batch.replace ? channel::IfExists::replace : channel::IfExists::skip,
        .network = workspace_.access.network};
    for (const channel::Upload& sent : channel::upload(destination, files, options, workspace_.reporter)) {
      for (const Parcel& parcel : by_path.at(channel::path_in_channel(sent.record))) {
        if (sent.outcome == channel::Outcome::failed || sent.outcome == channel::Outcome::held_back) {
          fail(batch, parcel, sent.problem);
        } else {
          parcel.result->publications.push_back(
              {.destination = destination.name(), .file = sent.record.file_name, .outcome = wording_of(sent.outcome)});
        }
      }
    }
  }

  void prune(const Batch& batch, const channel::PruneRules& rules) {
    try {
      const auto destination = workspace_.open(batch.destination);
      destination->recover();
      std::vector<channel::StoredFile> doomed = channel::choose_for_pruning(destination->list({}), rules, now());
      // A listing does not tell apart variants that differ only in their hash; the plan's cells do.
      const std::set<std::string> newest = ledger_.newest_files(batch, workspace_.plan);
      std::erase_if(doomed, [&](const channel::StoredFile& file) { return newest.contains(file.record.file_name); });
      if (!doomed.empty()) destination->remove(doomed, rules.labels);
      for (const channel::StoredFile& file : doomed) {
        run_.pruned.push_back({.destination = destination->name(), .file = file.record.file_name, .outcome = "pruned"});
      }
    } catch (const std::runtime_error& error) {
      run_.errors.push_back(fmt::format("cannot prune {}: {}", redact(batch.destination.name), describe(error)));
    }
  }

  const Workspace& workspace_;
  const Start& start_;
  Run& run_;
  Ledger ledger_;
  /// Destinations and cells.
  std::set<std::pair<std::string, std::string>> failed_;
};

}  // namespace

void publish(const Workspace& workspace, const Start& start, Run& run) {
  const std::vector<Batch> batches = batches_of(workspace.plan, run);
  Publisher publisher(workspace, start, run);
  for (const Batch& batch : batches) publisher.send(batch);
  for (const Batch& batch : batches) publisher.prune(batch);
}

}  // namespace pkgbuild::nightly
