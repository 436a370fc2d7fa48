#include "content_digest.hpp"

#include <algorithm>

#include "base/encoding.hpp"

namespace pkgbuild::source {
namespace {

/// Text counts with LF line ends, whichever it has.
void add_contents(Hasher& hasher, const fs::path& file) {
  const MappedFile mapped(file);
  std::string_view rest = mapped.bytes();
  if (is_utf8(rest)) {
    for (auto end = rest.find('\r'); end != std::string_view::npos; end = rest.find('\r')) {
      hasher.update(rest.substr(0, end));
      rest.remove_prefix(end + 1);
      if (!rest.starts_with('\n')) hasher.update("\n");
    }
  }
  hasher.update(rest);
}

bool is_skipped(const std::string& path, const Strings& skip) {
  return std::ranges::any_of(skip, [&](const std::string& item) {
    return item.ends_with('/') ? (path + "/").starts_with(item) : path == item;
  });
}

}  // namespace

std::string content_digest(const fs::path& folder, Algorithm algorithm, const Strings& skip) {
  Strings paths;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (auto path = entry.path().lexically_relative(folder).string(); !is_skipped(path, skip)) paths.push_back(path);
  }
  std::ranges::sort(paths);

  Hasher hasher(algorithm);
  for (const auto& path : paths) {
    hasher.update(replace_all(path, "\\", "/"));
    if (fs::is_symlink(folder / path)) {
      hasher.update("L").update(replace_all(fs::read_symlink(folder / path).native(), "\\", "/"));
    } else if (fs::is_directory(folder / path)) {
      hasher.update("D");
    } else {
      add_contents(hasher.update("F"), folder / path);
    }
    hasher.update("-");
  }
  return hasher.hex();
}

}  // namespace pkgbuild::source
