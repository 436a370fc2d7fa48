#include "pkgbuild/base/folders.hpp"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "confine.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild {
namespace {

/// The open, locked folder, if it is ours, still there, and nobody else holds it.
std::optional<File> claim(const fs::path& folder) {
  File file(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC), folder);
  struct stat status{};
  if (file.descriptor() < 0 || flock(file.descriptor(), LOCK_EX | LOCK_NB) != 0) return std::nullopt;
  struct stat opened{};
  if (lstat(folder.c_str(), &status) != 0 || fstat(file.descriptor(), &opened) != 0) return std::nullopt;
  if (status.st_ino != opened.st_ino || status.st_uid != geteuid()) return std::nullopt;
  return file;
}

std::error_code try_remove(const fs::path& path) {
  std::error_code error;
  fs::remove_all(path, error);
  if (!error || !fs::is_directory(fs::symlink_status(path, error))) return error;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add, error);
  for (const auto& entry : fs::directory_iterator(path, error)) std::ignore = try_remove(entry.path());
  fs::remove(path, error);
  return error;
}

void remove_abandoned(const fs::path& parent) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(temporary_stem)) continue;
    if (const auto lock = claim(entry.path())) std::ignore = try_remove(entry.path());
  }
}

void copy_contents(const File& from, const File& to) {
  if (ioctl(to.descriptor(), FICLONE, from.descriptor()) == 0) return;
  constexpr std::size_t chunk = std::size_t{64} << 20U;
  while (copy_file_range(from.descriptor(), nullptr, to.descriptor(), nullptr, chunk, 0) > 0) check_interrupt();
  // Finishes what the kernel could not copy by itself, and reports a full disk.
  std::array<char, 65536> buffer;
  while (const std::size_t count = from.read(buffer.data(), buffer.size())) to.write({buffer.data(), count});
}

void copy_into_place(const fs::path& from, const fs::path& to, bool hard_link) {
  struct stat status{};
  if (lstat(from.c_str(), &status) != 0) throw_errno("copy", from);
  if (!S_ISLNK(status.st_mode) && !S_ISREG(status.st_mode)) return;
  if (unlink(to.c_str()) != 0 && errno == EISDIR) remove_tree(to);
  if (S_ISLNK(status.st_mode)) {
    fs::copy_symlink(from, to);
    return;
  }
  if (hard_link && link(from.c_str(), to.c_str()) == 0) return;
  const File target = File::open(to, O_WRONLY | O_CREAT | O_EXCL, 0600);
  copy_contents(File::open_to_read(from), target);
  const std::array times{status.st_atim, status.st_mtim};
  fchmod(target.descriptor(), status.st_mode & 07777U);
  futimens(target.descriptor(), times.data());
}

void copy_folder(const fs::path& from, const fs::path& to, const fs::path& relative, const CopyOptions& options) {
  check_interrupt();
  for (const auto& entry : fs::directory_iterator(from)) {
    const fs::path name = entry.path().filename();
    if (options.skip && options.skip(relative / name)) continue;
    const fs::path target = to / name;
    if (entry.is_symlink() || !entry.is_directory()) {
      copy_into_place(entry.path(), target, options.hard_links);
      continue;
    }
    // A link in the way is replaced, not followed: it could lead out of the tree.
    unlink(target.c_str());
    const auto mode = static_cast<mode_t>(entry.status().permissions() | fs::perms::owner_all);
    if (mkdir(target.c_str(), mode) != 0 && errno != EEXIST) throw_errno("create", target);
    copy_folder(entry.path(), target, relative / name, options);
  }
}

}  // namespace

TemporaryFolder::TemporaryFolder() : TemporaryFolder(fs::temp_directory_path()) {}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  fs::create_directories(parent);
  remove_abandoned(parent);
  take_random_name(parent);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent, std::string_view name) {
  fs::create_directories(parent);
  const fs::path wanted = fs::absolute(parent) / fmt::format("{}{}", temporary_stem, name);
  if (auto lock = mkdir(wanted.c_str(), 0700) == 0 ? claim(wanted) : std::nullopt) {
    lock_ = std::move(*lock);
    path_ = wanted;
  } else {
    take_random_name(parent);
  }
  remove_abandoned(parent);
}

void TemporaryFolder::take_random_name(const fs::path& parent) {
  // Another process may take a new folder for abandoned in the instant before it is locked.
  constexpr int attempts = 5;
  for (int attempt = 1; path_.empty(); ++attempt) {
    std::string name = (fs::absolute(parent) / temporary_stem).string() + "XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw_errno("create a folder in", parent);
    auto lock = claim(name);
    if (lock) lock_ = std::move(*lock);
    // The last attempt is for filesystems that cannot lock a folder.
    if (lock || attempt == attempts) {
      path_ = name;
    } else {
      rmdir(name.c_str());
    }
  }
}

TemporaryFolder::TemporaryFolder(TemporaryFolder&& other) noexcept
    : path_(std::exchange(other.path_, {})), lock_(std::move(other.lock_)) {}

TemporaryFolder::~TemporaryFolder() {
  if (!path_.empty()) std::ignore = try_remove(path_);
}

Strings list_files(const fs::path& root) {
  Strings paths;
  const std::size_t skipped = (root / "").native().size();
  for (const auto& entry : fs::recursive_directory_iterator(root)) {
    if (entry.is_symlink() || entry.is_regular_file()) paths.push_back(entry.path().native().substr(skipped));
  }
  std::ranges::sort(paths);
  return paths;
}

void remove_tree(const fs::path& path) {
  const std::error_code error = try_remove(path);
  if (error && fs::exists(fs::symlink_status(path))) {
    throw Failure(fmt::format("cannot remove {}: {}", path.string(), error.message()));
  }
}

void copy_entry(const fs::path& from, const fs::path& to) {
  require_confined(to.parent_path());
  if (to.has_parent_path()) fs::create_directories(to.parent_path());
  copy_into_place(from, to, false);
}

void copy_tree(const fs::path& from, const fs::path& to, const CopyOptions& options) {
  require_confined(to);
  fs::create_directories(to);
  copy_folder(from, to, {}, options);
}

bool is_disk_full(const fs::path& folder) {
  constexpr std::uintmax_t next_to_nothing = 65536;
  return fs::space(folder).available < next_to_nothing;
}

fs::path real_path(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path));
}

bool is_inside(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::string shown_path(const fs::path& path) {
  std::error_code gone;
  const fs::path here = fs::current_path(gone);
  return !gone && is_inside(path, here) ? path.lexically_relative(here) : path;
}

}  // namespace pkgbuild
