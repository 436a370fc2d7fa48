#include "pkgbuild/recipe/wheel_settings.hpp"

namespace pkgbuild::recipe {

const Strings& wheel_setting_keys() {
  static const Strings keys = {"bundle",       "exclude",       "cuda-runtime",    "manylinux",
                               "strip",        "local-version", "test-requires",   "test-imports",
                               "test-command", "test-files",    "gpu-test-command"};
  return keys;
}

WheelSettings read_wheel_settings(const yaml::Node& map) {
  yaml::reject_unknown_keys(map, wheel_setting_keys());
  WheelSettings settings{.bundle = map["bundle"].texts(),
                         .exclude = map["exclude"].texts(),
                         .cuda_runtime = map["cuda-runtime"].text_or(""),
                         .manylinux = map["manylinux"].text_or(""),
                         .strip = map["strip"].boolean_or(false),
                         .local_version = map["local-version"].boolean_or(true),
                         .test_requires = map["test-requires"].texts(),
                         .test_command = join(map["test-command"].texts(), "\n"),
                         .gpu_test_command = join(map["gpu-test-command"].texts(), "\n"),
                         .test_files = map["test-files"].texts()};
  if (map.contains("test-imports")) settings.test_imports = map["test-imports"].texts();
  if (!contains({"", "wheels", "bundle", "system"}, settings.cuda_runtime)) {
    throw InputError(map["cuda-runtime"].where(), "cuda-runtime must be wheels, bundle or system");
  }
  return settings;
}

WheelSettings wheel_settings(const Output& output) {
  try {
    return read_wheel_settings(yaml::from_json(output.settings["wheel"]));
  } catch (const InputError& error) {
    throw InputError(output.where, fmt::format("in the wheel settings: {}", error.what()), error.hint());
  }
}

}  // namespace pkgbuild::recipe
