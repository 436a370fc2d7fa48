#pragma once

#include "pkgbuild/nightly/start.hpp"

namespace pkgbuild::nightly {

/// What a run would do with a cell, as far as that is known without a solve.
struct Forecast {
  const Cell* cell = nullptr;
  PlannedCell planned;
  /// "build", "keep", "skip", "fail", "block", or "done" in a run that would be resumed.
  std::string action;
  std::string reason;
  std::string version;
  /// Without credentials; empty if it is withheld.
  Strings destinations;
};
Json to_json(const Forecast& forecast);

/// Changes nothing in the output folder or at a destination.
std::vector<Forecast> forecast(const Workspace& workspace, const Request& request);

}  // namespace pkgbuild::nightly
