#pragma once

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {

/// A new folder that is removed with this object. It is locked while in use, so that the next TemporaryFolder with
/// the same parent can remove those that a killed process left.
class TemporaryFolder {
 public:
  /// In the system's temporary folder.
  TemporaryFolder();
  explicit TemporaryFolder(const fs::path& parent);
  /// At the same path each time for one `name`, unless that is in use or a killed process left it, whose children
  /// may still write there.
  TemporaryFolder(const fs::path& parent, std::string_view name);
  TemporaryFolder(TemporaryFolder&& other) noexcept;
  TemporaryFolder& operator=(TemporaryFolder&&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }
  fs::path operator/(const fs::path& name) const { return path_ / name; }

 private:
  void take_random_name(const fs::path& parent);

  fs::path path_;
  File lock_;
};

/// Sorted relative paths of all files and symbolic links below `root`. Links are not followed.
Strings list_files(const fs::path& root);

/// Like `rm -rf`, also through read-only folders.
void remove_tree(const fs::path& path);

/// Copies one file or symbolic link with its mode and time, replacing `to` and creating its parents.
void copy_entry(const fs::path& from, const fs::path& to);

struct CopyOptions {
  /// Hard-link files where the filesystem allows it. Writes then reach the original.
  bool hard_links = false;
  /// Gets each path relative to the root; true leaves it out, with all below it.
  std::function<bool(const fs::path&)> skip;
};
/// Merges `from` into `to`, keeping modes, times and symbolic links.
void copy_tree(const fs::path& from, const fs::path& to, const CopyOptions& options = {});

/// Whether the folder's filesystem has next to no room. It explains the failure of a program that does not say so.
bool is_disk_full(const fs::path& folder);

/// Absolute, and with its links followed as far as it exists.
fs::path real_path(const fs::path& path);

/// Whether `path` is `folder` or below it, by their text alone.
bool is_inside(const fs::path& path, const fs::path& folder);

/// For messages: relative if it is below the current folder.
std::string shown_path(const fs::path& path);

}  // namespace pkgbuild
