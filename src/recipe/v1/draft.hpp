#pragma once

#include "scope.hpp"

namespace pkgbuild::recipe::v1 {

/// A staging output, or a package output that another inherits from, evaluated for one variant.
struct Stage {
  std::string name;
  yaml::Node source;
  yaml::Node script;
  yaml::Node requirements;
  variant::KeySet keys;
  bool inherits_run_exports = true;
  /// These two are of a package output only.
  std::string version;
  bool merge_build_host = false;
};

/// A package output, evaluated for one variant and merged with what it inherits. It has no build string yet: that
/// depends on those of the siblings that it pins.
struct Draft {
  std::string name;
  std::string version;
  Location where;
  /// The sections source, build, requirements, tests, about and extra, as plain YAML. `build.string` is left as
  /// written.
  yaml::Node sections;
  /// Whether build.sh runs when no script is named, as it does without `outputs`.
  bool has_default_script = false;
  /// What it inherits from, directly or not, in the order that they run.
  std::vector<Stage> stages;
  bool inherits_run_exports = true;
  /// The variant keys that it uses.
  variant::KeySet keys;
  Scope scope;
};

/// The package outputs that `variant` does not skip. Adds every key that any output read, skipped or not, to `read`.
std::vector<Draft> draft_outputs(const yaml::Node& recipe, const variant::Variant& variant, Session& session,
                                 variant::KeySet& read);

}  // namespace pkgbuild::recipe::v1
