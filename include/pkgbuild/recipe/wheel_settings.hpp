#pragma once

#include "pkgbuild/recipe/output.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe {

/// How an output's wheel is repaired and tested: keys of `[tool.pkgbuild]`, or of a recipe's `extra: pkgbuild: wheel:`.
struct WheelSettings {
  Strings bundle;
  Strings exclude;
  std::string cuda_runtime;
  std::string manylinux;
  bool strip = false;
  bool local_version = true;

  /// For pip.
  Strings test_requires;
  /// Without a value: every top-level module and every extension module.
  std::optional<Strings> test_imports;
  std::string test_command;
  std::string gpu_test_command;
  /// Patterns of files in the work folder that the commands find in theirs.
  Strings test_files;
};

const Strings& wheel_setting_keys();

/// Throws InputError for an unknown key or a value of the wrong kind.
WheelSettings read_wheel_settings(const yaml::Node& map);
/// From the key `wheel` of the output's settings.
WheelSettings wheel_settings(const Output& output);

}  // namespace pkgbuild::recipe
