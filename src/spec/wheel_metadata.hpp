#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::spec {

/// A wheel's METADATA or WHEEL file: fields in the manner of e-mail, then a description.
struct WheelMetadata {
  /// In the file's order and spelling.
  std::vector<std::pair<std::string, std::string>> fields;
  /// From the empty line on.
  std::string body;
  /// The number of the first line that is no field, or 0. Such lines are passed over.
  int bad_line = 0;

  static WheelMetadata parse(std::string_view text);
  /// `name` is in lower case.
  [[nodiscard]] Strings all(std::string_view name) const;
  /// Empty if missing.
  [[nodiscard]] std::string first(std::string_view name) const;
  /// The same fields with lower-case names, and the body last, as "description".
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> normalized() const;
};

}  // namespace pkgbuild::spec
