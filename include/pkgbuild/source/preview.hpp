#pragma once

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/source/git.hpp"

namespace pkgbuild::source {

/// What a recipe may learn of its sources while it renders. Nothing is fetched before a question needs it, and
/// nothing is unpacked if a folder or a git mirror has the answer. Throws as `fetch` does.
class Preview {
 public:
  /// `reporter` must outlive it.
  Preview(std::vector<Source> sources, FetchOptions options, Reporter& reporter);

  /// GIT_* of the first source that is a git repository; empty without one.
  Environment git_variables();
  /// A file by its path in the work folder, patches applied.
  std::optional<std::string> read(const fs::path& file);
  /// A folder that looks like the work folder. It may be the user's own: do not write to it.
  fs::path folder();

 private:
  const Commit& commit_of(const Source& source);

  std::vector<Source> sources_;
  FetchOptions options_;
  Reporter& reporter_;
  std::map<const Source*, Commit> commits_;
  std::optional<TemporaryFolder> laid_out_;
};

}  // namespace pkgbuild::source
