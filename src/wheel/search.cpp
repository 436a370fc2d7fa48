#include <memory>

#include "binaries.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/process.hpp"
#include "pkgbuild/wheel/policy.hpp"
#include "pkgbuild/wheel/repair.hpp"

namespace pkgbuild::wheel {
namespace {

bool is_loadable(const fs::path& file) {
  if (!fs::is_regular_file(file)) return false;
  const fs::path real = fs::canonical(file);
  if (is_stub_folder(real.parent_path()) || !binary::is_elf_file(real)) return false;
  return architecture_of(binary::read_elf(MappedFile(real).bytes(), real.string())) == native_architecture();
}

std::optional<fs::path> find_in(const std::vector<fs::path>& folders, const std::string& name) {
  for (const fs::path& folder : folders) {
    if (is_loadable(folder / name)) return folder / name;
  }
  return std::nullopt;
}

/// Those of the libraries in the loader's cache, then the usual ones.
std::vector<fs::path> system_folders() {
  Strings folders;
  if (const auto ldconfig = find_program("ldconfig", "/sbin:/usr/sbin")) {
    for (const std::string& line : lines(run({.arguments = {*ldconfig, "-p"}}).output)) {
      const std::size_t arrow = line.find("=> ");
      if (arrow == std::string::npos) continue;
      const std::string folder = fs::path(line.substr(arrow + 3)).parent_path();
      if (!contains(folders, folder)) folders.push_back(folder);
    }
  }
  append(folders, {"/lib64", "/usr/lib64", "/lib", "/usr/lib"});
  return {folders.begin(), folders.end()};
}

}  // namespace

std::optional<fs::path> LibrarySearch::find(const std::string& name, const Strings& rpath) const {
  if (auto file = find_in(folders, name)) return file;
  const auto file = fallback ? fallback(name, rpath) : std::nullopt;
  return file && is_loadable(*file) ? file : std::nullopt;
}

void link_library(const fs::path& found, const fs::path& path) {
  fs::create_directories(path.parent_path());
  std::error_code refused;
  fs::create_hard_link(fs::canonical(found), path, refused);
  if (refused) fs::copy_file(found, path);
}

LibrarySearch search_this_machine(std::vector<fs::path> folders) {
  return {.folders = std::move(folders), .fallback = [](const std::string& name, const Strings& rpath) {
            if (auto file = find_in({rpath.begin(), rpath.end()}, name)) return file;
            static const std::vector<fs::path> system = system_folders();
            return find_in(system, name);
          }};
}

}  // namespace pkgbuild::wheel
