#pragma once

#include "pkgbuild/nightly/plan_file.hpp"
#include "source/repositories.hpp"

namespace pkgbuild::nightly {

/// The git repository that a cell's commit and version come from.
struct Origin {
  enum class Use {
    /// It replaces the recipe's first source.
    clone,
    /// The recipe's first source, or the Python project itself, is `folder` in a checkout of it.
    checkout,
    /// The recipe has no source.
    version_only,
  };

  /// Its `revision` is what the flavour follows, unless that is the newest tag.
  source::GitSource git;
  fs::path folder;
  Use use = Use::clone;
};

/// Remembers which work tree each folder is in, since asking git takes longer than rendering a cell.
class Origins {
 public:
  /// `job` is the cell's, rendered without overrides. Nothing if the recipe's sources are taken as they are.
  /// Throws InputError if the flavour needs a repository and there is none.
  std::optional<Origin> of(const Cell& cell, const recipe::Job& job);

 private:
  std::optional<fs::path> top_above(const fs::path& path);

  std::map<fs::path, std::optional<fs::path>> tops_;
};

/// Null if it is of another kind.
template <class Kind>
const Kind* first_source(const recipe::Job& job) {
  return job.sources.empty() ? nullptr : std::get_if<Kind>(&job.sources.front().origin);
}

}  // namespace pkgbuild::nightly
