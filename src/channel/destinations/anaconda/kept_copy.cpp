#include "kept_copy.hpp"

#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::channel::anaconda {
namespace {

constexpr int format_version = 1;
constexpr std::string_view notes_name = "restore.json";

}  // namespace

KeptCopy::KeptCopy(const fs::path& parent) {
  fs::create_directories(parent);
  // The package may be private.
  fs::permissions(parent, fs::perms::owner_all);
  const FileLock choosing(parent);
  for (int number = 1; folder_.empty() || !fs::create_directory(folder_); ++number) {
    folder_ = parent / std::to_string(number);
  }
  lock_.emplace(folder_);
}

std::vector<KeptCopy> KeptCopy::abandoned(const fs::path& parent) {
  std::vector<KeptCopy> copies;
  if (!fs::is_directory(parent)) return copies;
  const FileLock choosing(parent);
  for (const fs::directory_entry& entry : fs::directory_iterator(parent)) {
    if (!entry.is_directory()) continue;
    if (auto lock = FileLock::try_lock(entry.path())) copies.push_back(KeptCopy(entry.path(), std::move(*lock)));
  }
  return copies;
}

void KeptCopy::save(const Registration& registration) const {
  const Json notes = Json::Object{{"version", format_version},
                                  {"record", spec::to_json(registration.file.record)},
                                  {"basename", registration.file.basename},
                                  {"labels", registration.file.labels},
                                  {"package", registration.package},
                                  {"release", registration.release},
                                  {"stage", registration.stage}};
  AtomicFile file(folder_ / notes_name);
  file.file().write(notes.dump(2));
  file.commit(true);
}

std::optional<Registration> KeptCopy::load() const {
  const fs::path path = folder_ / notes_name;
  if (!fs::exists(path)) return std::nullopt;
  const Json notes = Json::load(path);
  if (notes["version"] != Json(format_version)) {
    throw Failure({.file = path}, "a later pkgbuild left this replacement unfinished", "run that one again");
  }
  return Registration{.file = {.record = spec::record_from_json(notes["record"]),
                               .labels = notes["labels"].strings(),
                               .basename = notes["basename"].string()},
                      .package = notes["package"],
                      .release = notes["release"],
                      .stage = notes["stage"]};
}

void KeptCopy::discard() const {
  const FileLock choosing(folder_.parent_path());
  fs::remove(folder_ / notes_name);
  remove_tree(folder_);
}

}  // namespace pkgbuild::channel::anaconda
