#pragma once

#include "../front_end.hpp"

namespace pkgbuild::recipe::meta {

/// Stands in a rendered requirement for the range of a pin, followed by the pin's index in `Document::pins`.
inline constexpr std::string_view pin_marker = "PKGBUILDPIN";

/// A meta.yaml evaluated for one variant.
struct Document {
  yaml::Node root;
  /// The source after the selectors and before Jinja.
  std::string selected;
  std::vector<Pin> pins;
  /// Where the None of an unset variable was printed, and the variable.
  std::vector<std::pair<Location, std::string>> unset;
  /// Which of PKG_NAME, PKG_VERSION and PKG_BUILDNUM the template read, and what they were.
  StringMap package_variables;

  /// The text of a scalar. Throws if an unset variable went into it.
  [[nodiscard]] std::string text_of(const yaml::Node& node) const;
  /// Throws if the None of an unset variable was printed on this line.
  void require_set(const Location& where) const;
};

/// `node` with the entries of `more` that it lacks.
yaml::Node with_defaults(const yaml::Node& node, const yaml::Node& more);
yaml::Node with_entry(const yaml::Node& node, const std::string& key, const yaml::Node& value);
/// Only the entries with these keys, or with `keep` false only the others.
yaml::Node with_keys(const yaml::Node& node, const Strings& keys, bool keep = true);

/// Whether a switch such as `skip` is on. As in conda-build, any text but a word for "no" is.
bool is_on(const yaml::Node& node);

}  // namespace pkgbuild::recipe::meta
