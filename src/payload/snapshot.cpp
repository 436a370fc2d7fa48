#include <sys/stat.h>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/payload/payload.hpp"

namespace pkgbuild::payload {

Snapshot snapshot(const fs::path& prefix) {
  Snapshot result;
  if (!fs::exists(prefix)) return result;
  for (std::string& path : list_files(prefix)) {
    struct stat status{};
    if (lstat((prefix / path).c_str(), &status) != 0) throw_errno("read", prefix / path);
    const Snapshot::Stamp stamp{.inode = status.st_ino,
                                .size = static_cast<std::uint64_t>(status.st_size),
                                .modified = (status.st_mtim.tv_sec * 1'000'000'000) + status.st_mtim.tv_nsec};
    result.files.emplace_hint(result.files.end(), std::move(path), stamp);
  }
  return result;
}

Strings new_files(const fs::path& prefix, const Snapshot& before) {
  if (!fs::exists(prefix)) return {};
  Strings paths = list_files(prefix);
  std::erase_if(paths, [&](const std::string& path) { return before.files.contains(path); });
  return paths;
}

}  // namespace pkgbuild::payload
