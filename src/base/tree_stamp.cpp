#include "pkgbuild/base/tree_stamp.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>

#include "pkgbuild/base/digest.hpp"

namespace pkgbuild {
namespace {

/// Not std::filesystem, which takes three times as long for the 20,000 files of a toolchain.
std::string describe_tree(int parent, const char* name) {
  const int descriptor = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(descriptor < 0 ? nullptr : fdopendir(descriptor), closedir);
  if (!folder) return "unreadable";
  Strings entries;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view file = entry->d_name;
    struct stat status{};
    if (file == "." || file == ".." || fstatat(descriptor, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) continue;
    entries.push_back(S_ISDIR(status.st_mode) ? fmt::format("{}/{}", file, describe_tree(descriptor, entry->d_name))
                                              : fmt::format("{}/{} {}", file, status.st_size, status.st_mtime));
  }
  std::ranges::sort(entries);
  return digest(join(entries, "/"));
}

}  // namespace

void stamp_tree(const fs::path& folder, const fs::path& stamp) {
  write_file(stamp, describe_tree(AT_FDCWD, folder.c_str()));
}

bool has_tree_changed(const fs::path& folder, const fs::path& stamp) {
  return fs::exists(stamp) && read_file(stamp) != describe_tree(AT_FDCWD, folder.c_str());
}

}  // namespace pkgbuild
