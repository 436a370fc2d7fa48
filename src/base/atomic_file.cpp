#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <set>

#include "confine.hpp"
#include "pkgbuild/base/abandoned.hpp"
#include "pkgbuild/base/files.hpp"

namespace pkgbuild {
namespace {

constexpr std::string_view part_stem = ".pkgbuild-";
constexpr std::string_view part_ending = ".part";

fs::path new_part_in(const fs::path& folder) {
  remove_abandoned_parts(folder);
  static std::atomic<unsigned> counter;
  const auto moment = std::chrono::system_clock::now().time_since_epoch().count();
  return folder / fmt::format("{}{:x}-{:x}-{:x}{}", part_stem, getpid(), moment, counter++, part_ending);
}

fs::path folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

bool give_name(const File& file, const fs::path& name) {
  const std::string self = fmt::format("/proc/self/fd/{}", file.descriptor());
  return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

}  // namespace

// A part is locked while its writer lives.
void remove_abandoned_parts(const fs::path& folder) {
  static std::mutex guard;
  static std::set<fs::path> searched;
  if (const std::scoped_lock lock(guard); !searched.insert(folder).second) return;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(folder, unreadable)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(part_stem) || !name.ends_with(part_ending)) continue;
    const File part(::open(entry.path().c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC), entry.path());
    if (flock(part.descriptor(), LOCK_EX | LOCK_NB) == 0) unlink(entry.path().c_str());
  }
}

AtomicFile::AtomicFile(fs::path path, unsigned mode) : path_(std::move(path)) {
  const fs::path folder = folder_of(path_);
  require_confined(folder);
  fs::create_directories(folder);
  // A file without a name vanishes even if we are killed. Not every filesystem has them, and naming one takes /proc.
  static const bool has_proc = fs::exists("/proc/self/fd");
  int descriptor = has_proc ? ::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode) : -1;
  if (descriptor < 0) {
    temporary_ = new_part_in(folder);
    descriptor = ::open(temporary_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  }
  if (descriptor < 0) throw_errno("create", path_);
  file_ = File(descriptor, path_);
  flock(descriptor, LOCK_EX | LOCK_NB);
}

AtomicFile::~AtomicFile() {
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::commit(bool durable) {
  if (durable && fsync(file_.descriptor()) != 0) throw_errno("write", path_);
  // NFS sends what was written when any descriptor is closed, and reports a full disk only then. Our own must stay open
  // for its lock.
  if (close(dup(file_.descriptor())) != 0) throw_errno("write", path_);
  // A new file takes its name in one step. One that replaces another needs a second name for an instant.
  if (temporary_.empty() && !give_name(file_, path_)) {
    temporary_ = new_part_in(folder_of(path_));
    if (!give_name(file_, temporary_)) throw_errno("create", path_);
  }
  if (!temporary_.empty() && rename(temporary_.c_str(), path_.c_str()) != 0) throw_errno("create", path_);
  temporary_.clear();
  file_.close();
}

}  // namespace pkgbuild
