#include "cache_entry.hpp"

#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::source {

FileLock lock_entry(const fs::path& entry, FileLock::Mode mode) {
  fs::create_directories(entry.parent_path());
  return FileLock(entry.string() + ".lock", mode);
}

void throw_not_cached(std::string_view url) {
  throw Failure(fmt::format("{} is not in the cache, and this command does not use the network", redact(url)));
}

}  // namespace pkgbuild::source
