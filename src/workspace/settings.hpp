#pragma once

#include "pip_settings.hpp"
#include "pkgbuild/runner/image.hpp"
#include "pkgbuild/source/source.hpp"

namespace pkgbuild::workspace {

/// What the user has said about where and how scripts run. Members mean what those of `build::Options` do, and paths
/// are absolute.
struct Settings {
  std::string build_platform;
  std::string runner;
  std::string image;
  runner::Pull pull = runner::Pull::missing;
  fs::path msvc;

  Strings channels;
  bool override_channels = false;
  PipIndexes indexes;
  fs::path output_folder;
  std::vector<fs::path> upstream_folders;
  Strings upstream_wheels;

  bool network = false;
  bool gpus = false;
  Environment variables;
  /// Never 0.
  unsigned jobs = 1;

  fs::path cache;
  /// Where finished packages and compile steps are kept for other users too. May be `cache` itself.
  fs::path shared_cache;
  bool no_cache = false;
  bool explain = false;
  /// For the sources that are laid out in a workspace.
  source::FetchOptions fetch;
  net::Settings network_settings;
  Environment environment;
};

}  // namespace pkgbuild::workspace
