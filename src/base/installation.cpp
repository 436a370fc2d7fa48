#include "pkgbuild/base/installation.hpp"

#include <unistd.h>

#include "build_facts.hpp"

namespace pkgbuild {

std::string_view version() {
  return PKGBUILD_VERSION;
}

const fs::path& own_executable() {
  static const fs::path path = fs::read_symlink("/proc/self/exe");
  return path;
}

fs::path data_folder() {
  return own_executable().parent_path().parent_path() / "share/pkgbuild";
}

std::optional<fs::path> find_program(std::string_view name, std::string_view search_path) {
  Strings folders = words(search_path, ":");
  append(folders, {"/usr/local/bin", "/usr/bin", "/bin", "/usr/local/sbin", "/usr/sbin", "/sbin"});
  for (const fs::path folder : folders) {
    std::error_code ignored;
    const fs::path program = folder / name;
    if (fs::is_regular_file(program, ignored) && access(program.c_str(), X_OK) == 0) return fs::absolute(program);
  }
  return std::nullopt;
}

std::string helper_program(std::string_view name) {
  // Volatile, so that its length is measured at run time: conda shortens the text when it relocates the program.
  static const char* volatile installed_with = PKGBUILD_HELPER_FOLDER;
  const auto program = find_program(name, own_executable().parent_path().string() + ":" + installed_with);
  if (!program) {
    throw Failure(fmt::format("the program {} is missing", name),
                  "install it into the environment that holds pkgbuild");
  }
  return program->string();
}

}  // namespace pkgbuild
