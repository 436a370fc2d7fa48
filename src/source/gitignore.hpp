#pragma once

#include "pkgbuild/base/files.hpp"

namespace pkgbuild::source {

/// The rules of files in .gitignore's syntax. git itself cannot be asked: it does not ignore what it tracks, and
/// knows no .condapackageignore.
class IgnoreRules {
 public:
  /// Reads `file`, if it exists, as the rules for `folder` (relative; empty at the top). Later rules win.
  void add(const fs::path& file, const fs::path& folder);
  [[nodiscard]] bool ignores(const fs::path& path, bool is_folder) const;

 private:
  struct Rule {
    std::string folder;
    std::string pattern;
    bool negated = false;
    bool folders_only = false;
    /// Otherwise it matches the last part of a path at any depth.
    bool anchored = false;
  };
  std::vector<Rule> rules_;
};

}  // namespace pkgbuild::source
