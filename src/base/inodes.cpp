#include "inodes.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>

namespace pkgbuild {

std::string inode_stamp(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return {};
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string extended_attribute(const fs::path& path, const char* name) {
  std::array<char, 256> value{};
  const ssize_t size = lgetxattr(path.c_str(), name, value.data(), value.size());
  return size < 0 ? "" : std::string(value.data(), size);
}

}  // namespace pkgbuild
