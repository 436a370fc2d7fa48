#pragma once

#include "../origin.hpp"
#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::nightly {

/// Renders a cell as its run fixed it: at the run's commits, with the flavour's names, and against `upstream`.
class CellJobs {
 public:
  CellJobs(const Workspace& workspace, const Start& start, const Cell& cell, std::vector<CellResult> upstream);

  [[nodiscard]] plan::Plan to_build(std::optional<std::int64_t> build_number) const;
  /// A digest of the jobs and their solved environments. It leaves out the stamp, and the first source, which the
  /// start of the run has identified.
  [[nodiscard]] std::string key(build::Options options) const;

 private:
  [[nodiscard]] plan::Plan render(const std::string& version, std::optional<std::int64_t> build_number) const;
  void use_origin(const Origin& origin, const recipe::Job& plain);
  void leave_out_source(recipe::Job& job, build::Options& options, const fs::path& empty_folder) const;
  void pin_other_sources(recipe::Job& job) const;
  void point_at_upstream(recipe::Requirement& requirement) const;

  const Workspace& workspace_;
  const Start& start_;
  const Cell& cell_;
  const PlannedCell& planned_;
  std::vector<CellResult> upstream_;
  fs::path recipe_;
  /// The first source as `recipe_` names it, if that is a path.
  fs::path source_folder_;
  recipe::RenderOptions options_;
};

}  // namespace pkgbuild::nightly
