#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::build {

/// What the command line or a plan says about wheels. It wins over the project's `wheel` settings.
struct WheelOptions {
  /// For pip, on top of the user's own pip settings.
  std::string index_url;
  Strings extra_index_urls;
  Strings find_links;
  bool pre = false;

  /// Builds a project's sdist first, and the wheel from that.
  bool via_sdist = false;
  /// Whether the version ends in the toolkit's label, such as "+cu126". Without a value, the project decides.
  std::optional<bool> local_version;
  /// Adds the architectures to that label, for a matrix in which they vary.
  bool architectures_in_version = false;

  /// "wheels", "bundle" or "system"; a manylinux policy such as "2_28". Empty: the project decides.
  std::string cuda_runtime;
  std::string manylinux;
  /// Patterns of libraries, added to the project's.
  Strings bundle;
  Strings exclude;
  bool strip = false;
};

}  // namespace pkgbuild::build
