#pragma once

#include "pkgbuild/nightly/workspace.hpp"

namespace pkgbuild::nightly {

/// A cell's recipe without its flavour's overrides.
struct Rendered {
  std::vector<recipe::Job> jobs;
  /// The whole message, if it could not be rendered.
  std::string error;
};

/// One for each cell of the plan, in its order. Cells that differ only in their flavour share theirs.
std::vector<std::shared_ptr<Rendered>> render_cells(const Workspace& workspace);

}  // namespace pkgbuild::nightly
