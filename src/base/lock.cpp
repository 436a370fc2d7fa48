#include "pkgbuild/base/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild {
namespace {

File open_lock(const fs::path& path) {
  if (fs::is_directory(path)) return File::open(path, O_RDONLY | O_DIRECTORY);
  if (path.has_parent_path()) fs::create_directories(path.parent_path());
  return File::open(path, O_RDWR | O_CREAT);
}

bool acquire(const File& file, const fs::path& path, FileLock::Mode mode) {
  if (flock(file.descriptor(), (mode == FileLock::Mode::shared ? LOCK_SH : LOCK_EX) | LOCK_NB) == 0) return true;
  if (errno != EWOULDBLOCK && errno != EINTR) throw_errno("lock", path);
  return false;
}

}  // namespace

FileLock::FileLock(const fs::path& path, Mode mode) : file_(open_lock(path)) {
  // Polls, because a signal would wake only one of the threads that wait.
  while (!acquire(file_, path, mode)) pause_for(std::chrono::milliseconds(10));
}

std::optional<FileLock> FileLock::try_lock(const fs::path& path, Mode mode) {
  File file = open_lock(path);
  if (!acquire(file, path, mode)) return std::nullopt;
  return FileLock(std::move(file));
}

}  // namespace pkgbuild
