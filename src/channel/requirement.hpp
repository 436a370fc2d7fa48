#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::channel {

/// A Requires-Dist value, without the extras that it asks for.
struct Requirement {
  /// PEP 503's form.
  std::string name;
  /// Operator and version.
  std::vector<std::pair<std::string, std::string>> clauses;
  std::string marker;

  /// Throws InputError for a malformed text.
  static Requirement parse(std::string_view text);
  /// Pre-releases count like any other version.
  [[nodiscard]] bool allows(std::string_view version) const;
};

}  // namespace pkgbuild::channel
