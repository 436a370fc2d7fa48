#pragma once

#include "pkgbuild/base/lock.hpp"
#include "pkgbuild/cache/key.hpp"

/// Every kind of cache has the layout KIND/NAME/ with a sibling NAME.lock. An entry appears by rename, its time is that
/// of its last use, and it is removed only by a holder of its exclusive lock.
namespace pkgbuild::cache {

/// An entry's files, which stay while this object lives.
struct Entry {
  fs::path folder;
  FileLock in_use;
};

class Store {
 public:
  Store(fs::path root, std::string_view kind);

  [[nodiscard]] std::optional<Entry> find(const Key& key) const;
  /// Calls `make` on an empty folder if the entry is missing. Others who want it meanwhile wait.
  [[nodiscard]] Entry obtain(const Key& key, const std::function<void(const fs::path&)>& make) const;
  /// The same for an entry that nobody writes to afterwards. One whose files have changed is made anew.
  [[nodiscard]] Entry obtain_sealed(const Key& key, const std::function<void(const fs::path&)>& make) const;
  /// For an entry found to be corrupt. Its current users keep what they have open.
  void discard(const Key& key) const;

 private:
  fs::path root_;
  fs::path folder_;
};

/// For kinds whose entries change in place, such as git mirrors: exclusive to change one, shared to read it. Only an
/// entry that has been locked once is ever trimmed.
FileLock lock_entry(const fs::path& entry, FileLock::Mode mode = FileLock::Mode::exclusive);

/// Holds work in progress, on the filesystem of the entries.
fs::path scratch_folder(const fs::path& root);

}  // namespace pkgbuild::cache
