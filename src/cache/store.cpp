#include "pkgbuild/cache/store.hpp"

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/json.hpp"
#include "pkgbuild/base/tree_stamp.hpp"

namespace pkgbuild::cache {
namespace {

/// Marks the entry as used, if it is there.
bool touch(const fs::path& entry) {
  if (!fs::is_directory(entry / "data")) return false;
  std::error_code read_only;
  fs::last_write_time(entry, fs::file_time_type::clock::now(), read_only);
  return true;
}

}  // namespace

Store::Store(fs::path root, std::string_view kind) : root_(std::move(root)), folder_(root_ / kind) {}

std::optional<Entry> Store::find(const Key& key) const {
  const fs::path entry = folder_ / key.digest();
  if (!fs::exists(entry)) return std::nullopt;
  FileLock in_use = lock_entry(entry, FileLock::Mode::shared);
  if (!touch(entry)) return std::nullopt;
  return Entry{.folder = entry / "data", .in_use = std::move(in_use)};
}

Entry Store::obtain(const Key& key, const std::function<void(const fs::path&)>& make) const {
  const fs::path entry = folder_ / key.digest();
  FileLock in_use = lock_entry(entry, FileLock::Mode::shared);
  if (!touch(entry)) {
    const fs::path making_file = entry.string() + ".making";
    const FileLock making(making_file);
    if (!touch(entry)) {
      const TemporaryFolder scratch(scratch_folder(root_));
      fs::create_directories(scratch / "entry/data");
      make(scratch / "entry/data");
      write_file(scratch / "entry/key.json", Json(key.fields()).dump(1));
      remove_tree(entry);
      fs::rename(scratch / "entry", entry);
    }
    // Safe now that the entry exists: whoever locks a new file of this name finds the entry and makes nothing.
    fs::remove(making_file);
  }
  return {.folder = entry / "data", .in_use = std::move(in_use)};
}

Entry Store::obtain_sealed(const Key& key, const std::function<void(const fs::path&)>& make) const {
  const auto stamp_of = [](const fs::path& data) { return data.parent_path() / "stamp"; };
  if (auto entry = find(key)) {
    if (!has_tree_changed(entry->folder, stamp_of(entry->folder))) return std::move(*entry);
    discard(key);
  }
  return obtain(key, [&](const fs::path& data) {
    make(data);
    stamp_tree(data, stamp_of(data));
  });
}

void Store::discard(const Key& key) const {
  const TemporaryFolder scratch(scratch_folder(root_));
  std::error_code already_gone;
  fs::rename(folder_ / key.digest(), scratch / "entry", already_gone);
}

FileLock lock_entry(const fs::path& entry, FileLock::Mode mode) {
  return FileLock(entry.string() + ".lock", mode);
}

fs::path scratch_folder(const fs::path& root) {
  return root / "tmp";
}

}  // namespace pkgbuild::cache
