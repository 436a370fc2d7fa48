#include "confine.hpp"

#include "pkgbuild/base/folders.hpp"

namespace pkgbuild {

void require_confined(const fs::path& folder) {
  const std::string& text = folder.native();
  const std::size_t name = text.rfind(fmt::format("/{}", temporary_stem));
  if (name == std::string::npos) return;
  const fs::path root = text.substr(0, text.find('/', name + 1));
  const fs::path real = fs::weakly_canonical(folder);
  if (is_inside(real, fs::weakly_canonical(root))) return;
  throw Failure(fmt::format("cannot write to {}: a link leads it outside the build, to {}",
                            folder.lexically_relative(root).string(), real.string()),
                "make that link a real folder");
}

}  // namespace pkgbuild
