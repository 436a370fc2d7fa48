#pragma once

#include "pkgbuild/recipe/output.hpp"
#include "source/snapshot.hpp"

namespace pkgbuild::recipe {

/// A recipe's folder with its links followed, and the files that the recipe names outside it.
struct Snapshot {
  struct Part {
    /// Where it goes, relative to the recipe's folder.
    std::string folder;
    source::Snapshot files;
  };

  std::string recipe_name;
  std::vector<Part> parts;
  /// Where the first source lies in the recipe's folder. It supplies those files there that the recipe does not name.
  std::optional<std::string> source_at;
  /// What git ignores in a recipe.yaml's folder. Scripts see these files, and the package does not carry them.
  Strings git_ignored;
};

/// The existing files and folders that the job names, through $RECIPE_DIR or as a licence, script or test file. They
/// are relative to its recipe's folder, and sorted.
Strings named_files(const Job& job);

/// `source_folder`, unless it is empty, is where the recipe has its first source, which the job may take from a commit
/// instead. Nothing for a Python project, whose folder is its source.
Snapshot take_snapshot(const Job& job, const Strings& named, const fs::path& source_folder,
                       source::FetchOptions options);

/// Returns the recipe's folder, which is `root` or, if the recipe reaches outside it, one below.
fs::path lay_out(const Snapshot& snapshot, const Job& job, const fs::path& root, const source::FetchOptions& options,
                 Reporter& reporter);

/// The job with the paths of its recipe's files leading to a laid-out copy.
Job with_recipe_in(const fs::path& folder, Job job);

}  // namespace pkgbuild::recipe
