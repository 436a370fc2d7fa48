#pragma once

#include <functional>
#include <memory>

#include "pkgbuild/base/reporter.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::payload {

/// Whose rules apply where the two tools treat the same files differently.
enum class Dialect { conda_build, rattler_build };

/// Patterns of paths in the prefix.
struct Patterns {
  Strings include;
  Strings exclude;
  /// Also picks files of the host environment's packages, as the list form of meta.yaml's `files` does.
  bool installed_too = false;
};

/// What a recipe says about its files.
struct Rules {
  Dialect dialect = Dialect::conda_build;
  /// Picks among the files that the shared step and the output's own script installed. Without it, conda-build's
  /// dialect takes only those of the output's own script, and rattler-build's takes all.
  std::optional<Patterns> files;
  Strings always_include_files;
  /// "python", "generic" or empty.
  std::string noarch;
  /// abi3: laid out like noarch python, but for one platform.
  bool python_version_independent = false;
  /// "name = module:function".
  Strings entry_points;
  Strings skip_compile_pyc;
  /// Keeps an .egg folder as it is, with a .pth file, instead of spreading it over site-packages.
  bool preserve_egg_dir = false;
  Strings no_link;

  /// In the pattern lists below, "**" stands for a recipe's `true`.
  Strings binary_relocation = {"**"};
  Strings rpaths = {"lib"};
  Strings rpath_allowlist;
  bool detect_binary_files_with_prefix = true;
  Strings has_prefix_files;
  Strings binary_has_prefix_files;
  Strings ignore_prefix_files;

  /// Files of the recipe, by action: "pre-link", "post-link" or "pre-unlink".
  std::map<std::string, fs::path> link_scripts;

  struct Replacement {
    Strings files;
    std::string regex;
    std::string replacement;
  };
  /// recipe.yaml's post_process.
  std::vector<Replacement> replacements;
};

/// What a prefix held at one moment, enough to tell later which files are new or changed.
struct Snapshot {
  struct Stamp {
    std::uint64_t inode = 0;
    std::uint64_t size = 0;
    std::int64_t modified = 0;

    bool operator==(const Stamp&) const = default;
  };
  std::map<std::string, Stamp> files;
};
Snapshot snapshot(const fs::path& prefix);

/// Sorted paths that `prefix` has and `before` lacks.
Strings new_files(const fs::path& prefix, const Snapshot& before);

enum class PrefixMode { none, text, binary };

struct Entry {
  /// Within the package.
  std::string path;
  bool is_symlink = false;
  /// For a link, those of its target.
  std::string sha256;
  std::uint64_t size = 0;
  PrefixMode prefix = PrefixMode::none;
  /// With a PrefixMode: the text that an installer replaces with its prefix.
  std::string placeholder;
  bool no_link = false;
};

/// A package's files, ready to pack.
struct Payload {
  /// Holds exactly the entries.
  fs::path root;
  /// Sorted by path.
  std::vector<Entry> entries;
};

struct Request {
  std::string package_name;
  Rules rules;
  /// The host prefix on this machine. Its older files are hard links into caches: they are never written to.
  fs::path prefix;
  /// $PREFIX as the script saw it.
  std::string placeholder;
  /// $BUILD_PREFIX and $SRC_DIR as the script saw them, in that order.
  Strings build_folders;
  /// The prefix with only its packages installed.
  Snapshot installed;
  /// What the job's shared step added to that, before the output's own script ran.
  Strings shared_files;
  /// Runs the host environment's Python in the runner with these arguments, in $PREFIX, and throws if it fails.
  /// Empty if there is no Python.
  std::function<void(const Strings&)> run_python;
  /// Such as "lib/python3.12/site-packages" and "3.12"; empty if there is no Python.
  std::string site_packages;
  std::string python_version;
  /// An empty folder on the prefix's filesystem, which becomes the payload's root.
  fs::path destination;
};

/// Selects the output's files and makes them relocatable. The payload may share files with the prefix through hard
/// links, so whoever changes one must replace it.
Payload collect(const Request& request, Reporter& reporter);

}  // namespace pkgbuild::payload
