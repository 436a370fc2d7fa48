#pragma once

#include "pkgbuild/base/lock.hpp"
#include "registration.hpp"

namespace pkgbuild::channel::anaconda {

/// The old file of a replacement, kept on this machine while the server has neither it nor the new one.
///
/// Each has a folder, locked while a run works on it, with the file and then `restore.json`: {"version": 1, "record",
/// "basename", "labels", "package", "release", "stage"}. Without that file, the server has not been touched.
class KeptCopy {
 public:
  /// A new, empty one below `parent`.
  explicit KeptCopy(const fs::path& parent);
  /// Those below `parent` whose run is gone.
  static std::vector<KeptCopy> abandoned(const fs::path& parent);

  [[nodiscard]] fs::path file() const { return folder_ / "package"; }
  /// Durable. Call it once `file()` is whole.
  void save(const Registration& registration) const;
  [[nodiscard]] std::optional<Registration> load() const;
  void discard() const;

 private:
  KeptCopy(fs::path folder, FileLock lock) : folder_(std::move(folder)), lock_(std::move(lock)) {}

  fs::path folder_;
  std::optional<FileLock> lock_;
};

}  // namespace pkgbuild::channel::anaconda
