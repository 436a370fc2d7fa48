#include "build.hpp"

#include <algorithm>
#include <set>

#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/channel/local.hpp"
#include "pkgbuild/spec/version.hpp"
#include "spec/slice_name.hpp"

namespace pkgbuild::published {
namespace {

using Files = Holdings::Files;

std::string_view public_version(const spec::Record& record) {
  return std::string_view(record.version).substr(0, record.version.find('+'));
}

/// A cell's wheels and conda packages have one version but for the local part, which conda's order can read.
bool is_lower(const spec::Record& left, const spec::Record& right) {
  const std::weak_ordering order = spec::compare_versions(public_version(left), public_version(right));
  return std::is_eq(order) ? left.build_number < right.build_number : std::is_lt(order);
}

const File& leading_file(Files own, const Wanted& wanted) {
  const auto highest = [](const Files& files) {
    return *std::ranges::max_element(files, is_lower, [](const File* file) -> auto& { return file->stored.record; });
  };
  Files matching = own;
  std::erase_if(matching, [&](const File* file) { return note_of(file->stored).planned != wanted.note.planned; });
  if (wanted.is_nightly || matching.empty()) return *highest(own);
  const spec::Record& match = highest(matching)->stored.record;
  std::erase_if(own, [&](const File* file) {
    return file->stored.record.name != match.name || public_version(file->stored.record) != public_version(match);
  });
  return *highest(own);
}

class Collector {
 public:
  Collector(const Holdings& holdings, const File& leader)
      : holdings_(holdings), build_{.note = note_of(leader.stored), .is_whole = true} {
    add(leader);
  }

  /// Of a file that several builds made from the same inputs, the one with the highest build number.
  void add_own(Files own, bool is_nightly) {
    std::ranges::stable_sort(own, std::greater(), [](const File* file) { return file->stored.record.build_number; });
    for (const File* file : own) {
      const Note note = note_of(file->stored);
      const bool is_of_that_night = !is_nightly || has_same_version(*file);
      if (note.planned == build_.note.planned && note.solved == build_.note.solved && is_of_that_night) add(*file);
    }
  }

  void require(const Wanted::CondaPackage& package) {
    const auto is_it = [&](const File& file) {
      const channel::StoredFile& stored = file.stored;
      return stored.record.name == package.name && (package.subdir.empty() || stored.record.subdir == package.subdir) &&
             stored.record.file_name.ends_with(package.extension) &&
             (package.variant.empty() || stored.declaration["variant"] == Json(package.variant));
    };
    if (std::ranges::any_of(build_.files, is_it)) return;
    for (const File* file : holdings_.of_package(package.name, package.variant)) {
      if (!is_it(*file) || !has_same_version(*file)) continue;
      const Note note = note_of(file->stored);
      if (note.plan == build_.note.plan && note.cell != build_.note.cell) return add(*file);
    }
    build_.is_whole = false;
  }

  void require_wheels(std::ptrdiff_t count) {
    const auto is_wheel = [](const File& file) { return channel::is_wheel(file.stored.record); };
    if (std::ranges::count_if(build_.files, is_wheel) < count) build_.is_whole = false;
  }

  Build with_slices() && {
    std::set<std::string> wholes;
    for (const File& file : build_.files) wholes.insert(file.stored.record.file_name);
    for (const std::string& whole : wholes) {
      for (const File* slice : holdings_.slices_of(whole)) {
        if (taken_.insert(slice->stored.record.file_name).second) build_.files.push_back(*slice);
      }
    }
    return std::move(build_);
  }

 private:
  [[nodiscard]] bool has_same_version(const File& file) const {
    return public_version(file.stored.record) == public_version(build_.record());
  }

  void add(const File& file) {
    const spec::Record& record = file.stored.record;
    const std::string kind =
        fmt::format("{} {} {} {}", record.name, record.subdir, file.stored.declaration["variant"].dump(),
                    fs::path(record.file_name).extension().string());
    if (taken_.insert(kind).second) build_.files.push_back(file);
  }

  const Holdings& holdings_;
  Build build_;
  std::set<std::string> taken_;
};

}  // namespace

std::string Build::id() const {
  constexpr std::size_t digits = 12;
  return "published-" + digest(record().file_name + record().sha256).substr(0, digits);
}

bool Build::outranks(const spec::Record& other) const {
  return other.name == record().name && is_lower(other, record());
}

Json to_json(const Build& build) {
  Json json = Json::Object{{"note", to_json(build.note)}, {"is_whole", build.is_whole}};
  for (const auto& [destination, stored] : build.files) {
    json.member("files").push_back(Json::Object{{"destination", destination},
                                                {"record", to_json(stored.record)},
                                                {"labels", stored.labels},
                                                {"basename", stored.basename}});
  }
  return json;
}

std::optional<Build> build_from_json(const Json& json) {
  if (json["files"].array().empty()) return std::nullopt;
  Build build{.note = note_from_json(json["note"]), .is_whole = json["is_whole"].boolean()};
  for (const Json& file : json["files"].array()) {
    File& added = build.files.emplace_back(File{.destination = file["destination"].string()});
    added.stored.record = spec::record_from_json(file["record"]);
    added.stored.labels = file["labels"].strings();
    added.stored.basename = file["basename"].string();
  }
  return build;
}

void Holdings::add(const File& file) {
  const channel::StoredFile& stored = file.stored;
  if (const auto whole = spec::whole_file_name(stored.record.file_name)) {
    by_whole_.emplace(*whole, &file);
    return;
  }
  by_cell_.emplace(stored.declaration["cell"]["id"].dump(), &file);
  by_package_.emplace(stored.record.name, &file);
  by_package_.emplace(stored.record.name + stored.declaration["variant"].dump(), &file);
}

Files Holdings::find(const Index& index, const std::string& key) {
  const auto [first, last] = index.equal_range(key);
  return std::ranges::subrange(first, last) | std::views::values | std::ranges::to<Files>();
}

Files Holdings::of_cell(const std::string& id) const {
  return find(by_cell_, Json(id).dump());
}

Files Holdings::of_package(const std::string& name, const std::string& variant) const {
  return find(by_package_, variant.empty() ? name : name + Json(variant).dump());
}

Files Holdings::slices_of(const std::string& whole_file_name) const {
  return find(by_whole_, whole_file_name);
}

std::optional<Build> last_build(const Holdings& holdings, const Wanted& wanted) {
  Files own = holdings.of_cell(wanted.note.cell);
  std::erase_if(own, [&](const File* file) { return !note_of(file->stored).is_of_same_cell(wanted.note); });
  if (own.empty()) return std::nullopt;
  Collector collector(holdings, leading_file(own, wanted));
  collector.add_own(own, wanted.is_nightly);
  for (const Wanted::CondaPackage& package : wanted.conda_packages) collector.require(package);
  collector.require_wheels(static_cast<std::ptrdiff_t>(wanted.wheels));
  return std::move(collector).with_slices();
}

void fetch(const Build& build, const fs::path& folder,
           const std::function<std::unique_ptr<channel::Destination>(const std::string&)>& open, Reporter& reporter) {
  fs::create_directories(folder.parent_path());
  const TemporaryFolder scratch(folder.parent_path());
  std::vector<fs::path> downloads;
  for (const auto& [destination, stored] : build.files) {
    if (fs::exists(folder / channel::path_in_channel(stored.record))) continue;
    reporter.progress("downloading " + stored.record.file_name, 0, 0);
    const fs::path& path = downloads.emplace_back(scratch / stored.record.file_name);
    open(destination)->download(stored, path);
    const Checksums sums = checksums(path);
    if (!channel::same_bytes({.sha256 = sums.sha256, .md5 = sums.md5, .size = sums.size}, stored.record)) {
      throw Failure(fmt::format("{} in {} has changed since the run began", stored.record.file_name, destination));
    }
  }
  channel::add_to_folder(folder, downloads, reporter);
}

}  // namespace pkgbuild::published
