#include <set>

#include "pkgbuild/base/files.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/elf.hpp"
#include "python_paths.hpp"
#include "spec/entry_point.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

constexpr unsigned executable = 0755;

void write_entry_points(const Request& request) {
  for (const std::string& text : request.rules.entry_points) {
    const spec::EntryPoint entry = spec::parse_entry_point(text);
    const std::string script = fmt::format("#!{}/bin/python\n{}", request.placeholder, entry.script());
    write_file(request.destination / "bin" / entry.command, script, executable);
  }
}

/// bash stops at a carriage return, so these are read as a person's text.
void write_link_scripts(const Request& request) {
  // conda-build moves them with the rest of bin/; installers run them after moving them back.
  const char* folder = serves_every_python(request.rules) ? "python-scripts" : "bin";
  for (const auto& [action, file] : request.rules.link_scripts) {
    write_file(request.destination / folder / fmt::format(".{}-{}.sh", request.package_name, action), read_text(file),
               executable);
  }
}

/// conda-build makes all in bin/ executable, and lets Python scripts there run under the prefix's own Python.
void adopt_script(const Request& request, const fs::path& file) {
  if (fs::is_symlink(file) || fs::is_empty(file) || binary::is_elf_file(file)) return;
  static const Regex shebang(R"(^#![^\n]*/pythonw?(?=\s|$))");
  const auto match = shebang.search(File::open_to_read(file).read_at(0, 4096));
  if (match) {
    write_file(file, fmt::format("#!{}/bin/python{}", request.placeholder, read_file(file).substr(match->end)),
               executable);
  } else if ((fs::status(file).permissions() & fs::perms::owner_exec) == fs::perms::none) {
    write_file(file, read_file(file), executable);
  }
}

/// An egg that stays whole imports only through a .pth file, and easy-install.pth is shared by all eggs.
void write_egg_paths(const Request& request, const Layout& layout) {
  const std::string folder = serves_every_python(request.rules) ? "site-packages" : request.site_packages;
  std::set<std::string> eggs;
  for (const auto& [path, source] : layout) eggs.insert(fs::path(egg_of(folder, path)).filename());
  eggs.erase("");
  for (const std::string& egg : eggs) {
    write_file(request.destination / folder / (split(egg, '-').front() + ".pth"), fmt::format("./{}\n", egg));
  }
}

}  // namespace

void write_scripts(const Request& request, const Layout& layout) {
  const bool conda_build = request.rules.dialect == Dialect::conda_build;
  for (const auto& [path, source] : layout) {
    if (conda_build && source.starts_with("bin/")) adopt_script(request, request.destination / path);
    // pip then leaves the package to conda.
    if (path.ends_with(".dist-info/INSTALLER"))
      write_file(request.destination / path, conda_build ? "conda" : "conda\n");
  }
  if (conda_build) write_egg_paths(request, layout);
  if (!serves_every_python(request.rules)) write_entry_points(request);
  write_link_scripts(request);
}

}  // namespace pkgbuild::payload
