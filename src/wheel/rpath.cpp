#include "rpath.hpp"

namespace pkgbuild::wheel {

std::optional<fs::path> origin_folder(std::string_view entry, const fs::path& file) {
  for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
    if (!entry.starts_with(origin)) continue;
    const fs::path folder = (file.parent_path() / trim(entry.substr(origin.size()), "/") / ".").lexically_normal();
    return folder == "." ? fs::path() : folder.parent_path();
  }
  return std::nullopt;
}

std::string origin_entry(const fs::path& file, const fs::path& folder) {
  const fs::path steps = ("/" / folder).lexically_relative("/" / file.parent_path());
  return steps == "." ? "$ORIGIN" : "$ORIGIN/" + steps.string();
}

}  // namespace pkgbuild::wheel
