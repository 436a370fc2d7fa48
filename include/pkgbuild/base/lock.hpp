#pragma once

#include "pkgbuild/base/files.hpp"

namespace pkgbuild {

/// A lock between processes or threads, which the kernel releases if its holder dies.
class FileLock {
 public:
  enum class Mode { exclusive, shared };

  /// Waits for the lock. `path` is an existing folder, or a file that is created if missing.
  explicit FileLock(const fs::path& path, Mode mode = Mode::exclusive);
  static std::optional<FileLock> try_lock(const fs::path& path, Mode mode = Mode::exclusive);

 private:
  explicit FileLock(File file) : file_(std::move(file)) {}

  File file_;
};

}  // namespace pkgbuild
