#pragma once

#include "pkgbuild/nightly/workspace.hpp"
#include "published/build.hpp"
#include "rendered.hpp"

namespace pkgbuild::nightly {

/// What the plan's destinations hold of its packages when a run starts.
class DestinationSurvey {
 public:
  /// Knows nothing, for a run that publishes nothing.
  explicit DestinationSurvey(const Workspace& workspace) : workspace_(workspace) {}

  /// `rendered` has an entry for each of the plan's cells. A destination that cannot be read counts as empty.
  void read(const std::vector<std::shared_ptr<Rendered>>& rendered);

  /// The nightly versions that the plan has published, by `published::Note::line`.
  [[nodiscard]] std::map<std::string, Strings> nightly_versions() const;
  /// Sets `planned.note` and `planned.published`.
  void describe(const Cell& cell, const std::vector<recipe::Job>& jobs, PlannedCell& planned);

 private:
  /// A destination's name and a label.
  using Place = std::pair<std::string, std::string>;

  const published::Holdings& files_for(const Publishing& publish);

  const Workspace& workspace_;
  std::map<Place, std::vector<published::File>> files_;
  std::map<std::vector<Place>, published::Holdings> joined_;
  /// Those that have not been reported yet, by destination.
  StringMap problems_;
};

std::string line_of(const Cell& cell);
/// For `published::Note::planned`.
std::string planned_digest(StringMap inputs);

}  // namespace pkgbuild::nightly
