#pragma once

#include "pkgbuild/payload/payload.hpp"

/// The steps of `collect`, in their order. Those after `stage` change files by replacing them, because a staged file
/// may be a hard link into a cache.
namespace pkgbuild::payload {

/// Paths in the package, each with the path in the prefix that it has or stands for.
using Layout = StringMap;

/// Warns of the host packages' files that a script changed or removed, unless they are `selected`.
void report_damage(const Request& request, const Snapshot& now, const Strings& selected, Reporter& reporter);

/// The sorted paths in the prefix that belong in the package.
Strings select_files(const Request& request, const Snapshot& now, Reporter& reporter);

/// Compiles the .py files among `selected`, and returns the list with the .pyc files added.
Strings compile_bytecode(const Request& request, Strings selected);

/// Where each file goes. Python packages that serve every Python, and eggs, are laid out differently when packed.
Layout lay_out(const Request& request, const Strings& selected);

/// Puts the files into the destination, with symbolic links made relative.
void stage(const Request& request, const Layout& layout, Reporter& reporter);

/// Makes entry points, link scripts and .pth files for eggs, and points Python scripts at the prefix's Python.
void write_scripts(const Request& request, const Layout& layout);

void make_rpaths_relative(const Request& request, const Layout& layout, Reporter& reporter);

void apply_replacements(const Request& request);

/// Hashes each file of the destination and looks for the prefix in it, in one pass.
std::vector<Entry> describe_files(const Request& request, Reporter& reporter);

/// Whether the installer, not the build, makes the .pyc files and entry points and picks the site-packages folder.
inline bool serves_every_python(const Rules& rules) {
  return rules.noarch == "python" || rules.python_version_independent;
}

/// Replaces a staged file's contents and keeps its mode.
void rewrite(const fs::path& file, std::string_view contents);

/// "a, b, c and 4 more".
std::string first_few(const Strings& paths);

}  // namespace pkgbuild::payload
