#pragma once

#include <compare>

#include "pkgbuild/base/text.hpp"

/// Versions of Python packages. Numbers stay text, without leading zeros, so that they may have any length.
namespace pkgbuild::spec {

struct PythonVersion {
  std::string epoch = "0";
  Strings release;
  /// "a", "b", "rc" or empty.
  std::string pre_kind;
  /// Each is empty if the version has no such part.
  std::string pre;
  std::string post;
  std::string dev;
  /// What follows the plus sign, in lower case and with dots as separators.
  std::string local;
};

/// Takes every spelling that PEP 440 allows, such as "v1.0-RC.1".
std::optional<PythonVersion> try_parse_python_version(std::string_view text);
/// Throws InputError for a text that is no version.
PythonVersion parse_python_version(std::string_view text);
/// The normal form.
std::string to_string(const PythonVersion& version);

/// These throw InputError for a text that is no version.
std::string normalize_python_version(std::string_view text);
std::weak_ordering compare_python_versions(std::string_view left, std::string_view right);
/// The normal form without its local part: "1.0+cu126" gives "1.0".
std::string public_version(std::string_view text);

}  // namespace pkgbuild::spec
