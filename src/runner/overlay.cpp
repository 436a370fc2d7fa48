#include "overlay.hpp"

#include <sys/xattr.h>

#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::runner {
namespace {

/// A folder that was removed and made again hides all that was in it.
bool is_opaque(const fs::path& folder) {
  char value = 0;
  return lgetxattr(folder.c_str(), "user.overlay.opaque", &value, 1) == 1 && value == 'y';
}

}  // namespace

void merge_overlay(const fs::path& upper, const fs::path& lower) {
  const std::vector<fs::directory_entry> changes{fs::directory_iterator(upper), {}};
  for (const fs::directory_entry& change : changes) {
    const fs::path target = lower / change.path().filename();
    const fs::file_status status = change.symlink_status();
    if (fs::is_directory(status)) {
      fs::permissions(change.path(), fs::perms::owner_all, fs::perm_options::add);
      if (is_opaque(change.path()) || !fs::is_directory(fs::symlink_status(target))) remove_tree(target);
      fs::create_directory(target);
      merge_overlay(change.path(), target);
      continue;
    }
    remove_tree(target);
    // A character device marks a removal.
    if (!fs::is_character_file(status)) fs::rename(change.path(), target);
  }
}

}  // namespace pkgbuild::runner
