#include "hard_links.hpp"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include <unordered_map>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild {
namespace {

struct ListedInode {
  ino_t number = 0;
  bool is_folder = false;
};

/// A folder's listing has the inode numbers, so no file need be examined.
std::unordered_map<std::string, ListedInode> list_inodes(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder) throw_errno("read", path);
  std::unordered_map<std::string, ListedInode> listed;
  while (const dirent* entry = readdir(folder.get())) {
    const std::string_view name = entry->d_name;
    if (name == "." || name == "..") continue;
    const bool is_folder = entry->d_type == DT_UNKNOWN ? fs::is_directory(fs::symlink_status(fs::path(path) / name))
                                                       : entry->d_type == DT_DIR;
    listed.emplace(name, ListedInode{.number = entry->d_ino, .is_folder = is_folder});
  }
  return listed;
}

void mirror_folder(const std::string& from, const std::string& to) {
  check_interrupt();
  auto stale = list_inodes(to);
  for (const auto& [name, wanted] : list_inodes(from)) {
    const auto found = stale.extract(name);
    if (found && !wanted.is_folder && found.mapped().number == wanted.number) continue;
    const std::string source = from + '/' + name;
    const std::string target = to + '/' + name;
    const bool keeps_folder = found && wanted.is_folder && found.mapped().is_folder;
    if (found && !keeps_folder) remove_tree(target);
    if (!wanted.is_folder) {
      link_or_copy(source, target);
      continue;
    }
    struct stat status{};
    if (stat(source.c_str(), &status) != 0) throw_errno("examine", source);
    if (!keeps_folder && mkdir(target.c_str(), S_IRWXU) != 0) throw_errno("create", target);
    if (chmod(target.c_str(), status.st_mode | S_IRWXU) != 0) throw_errno("change the mode of", target);
    mirror_folder(source, target);
  }
  for (const auto& [name, inode] : stale) remove_tree(to + '/' + name);
}

}  // namespace

bool try_hard_link(const fs::path& from, const fs::path& to) {
  return link(from.c_str(), to.c_str()) == 0;
}

void link_or_copy(const fs::path& from, const fs::path& to) {
  if (!try_hard_link(from, to)) copy_entry(from, to);
}

void mirror_with_hard_links(const fs::path& from, const fs::path& to) {
  fs::create_directories(to);
  mirror_folder(from, to);
}

}  // namespace pkgbuild
