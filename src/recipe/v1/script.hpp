#pragma once

#include "pkgbuild/recipe/output.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe::v1 {

/// Where the files that a script names are.
struct ScriptFolder {
  /// Empty for a package's stored tests, which name none.
  fs::path path;
  /// Tried for a name without one.
  std::string extension = ".sh";
};

struct ScriptSection {
  std::optional<Script> script;
  Environment environment;
  Strings secrets;
};

/// An evaluated `script`: a file name, commands, or a map. If it has neither commands nor a file, `default_name` is the
/// file to run if that exists.
ScriptSection read_script(const yaml::Node& node, const ScriptFolder& folder, std::string_view default_name = {});

/// rattler-build's name for the program that runs a script.
std::string interpreter_name(std::string_view program);

}  // namespace pkgbuild::recipe::v1
