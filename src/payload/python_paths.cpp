#include "python_paths.hpp"

#include "pkgbuild/base/error.hpp"

namespace pkgbuild::payload {

std::string source_of_bytecode(std::string_view path) {
  if (!path.ends_with(".pyc")) return {};
  const fs::path file(path);
  if (file.parent_path().filename() != "__pycache__") return std::string(path.substr(0, path.size() - 1));
  fs::path tagged = file.stem();
  if (tagged.extension().native().starts_with(".opt-")) tagged = tagged.stem();
  return (file.parent_path().parent_path() / tagged.stem()).native() + ".py";
}

std::string egg_of(std::string_view site_packages, std::string_view path) {
  const std::size_t start = site_packages.size() + 1;
  if (site_packages.empty() || !path.starts_with(site_packages) || path.size() <= start) return {};
  const std::string_view top = path.substr(0, path.find('/', start));
  return wildcard_match("*-py*.egg", top.substr(start)) ? std::string(top) : "";
}

}  // namespace pkgbuild::payload
