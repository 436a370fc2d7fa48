#pragma once

#include "pkgbuild/recipe/finalize.hpp"

namespace pkgbuild::recipe {

/// Resolves one step's or output's requirements against what is known so far.
struct Resolver {
  const Job& job;
  const Step& step;
  std::span<const Metadata> siblings;
  /// The environments that pin_compatible looks in, in order.
  std::vector<std::span<const SolvedPackage>> environments;
  /// The step's own environments, once they are solved.
  const Solution* solution = nullptr;
  /// The package itself, once its build string is known.
  const spec::Record* self = nullptr;

  [[nodiscard]] std::string resolve(const Requirement& requirement) const;
  [[nodiscard]] Strings resolve(const Requirements& requirements) const;
  /// Also ties a sibling that is asked for by name alone to the one that this job made.
  [[nodiscard]] Strings resolve_to_install(const Requirements& requirements) const;

  [[nodiscard]] const spec::Record* solved(std::string_view name) const;
  [[nodiscard]] const spec::Record* sibling(std::string_view name) const;
};

/// The run exports of the packages in `environment` that `asked` names, less those that `step` ignores.
spec::RunExports exports_of(std::span<const SolvedPackage> environment, const Strings& asked, const Step& step,
                            Format format);

/// Keeps the first of equal items.
Strings without_repeats(const Strings& items);

}  // namespace pkgbuild::recipe
