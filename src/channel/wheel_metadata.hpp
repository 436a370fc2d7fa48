#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::channel {

/// A wheel's METADATA file.
struct WheelMetadata {
  /// In the file's order, with lower-case names. The body comes last, as "description".
  std::vector<std::pair<std::string, std::string>> fields;

  static WheelMetadata parse(std::string_view text);
  [[nodiscard]] Strings all(std::string_view name) const;
  /// Empty if missing.
  [[nodiscard]] std::string first(std::string_view name) const;
};

}  // namespace pkgbuild::channel
