#include "reader.hpp"
#include "sources.hpp"

namespace pkgbuild::recipe::meta {
namespace {

Script activated_as_in(const yaml::Node& build, Script script) {
  script.activates = build["activate_in_script"].boolean_or(true);
  return script;
}

}  // namespace

Script script_file(const fs::path& file, const Location& named_at) {
  if (!fs::is_regular_file(file)) throw InputError(named_at, fmt::format("there is no script {}", file.string()));
  const StringMap interpreters = {{".py", "python"}, {".pl", "perl"}, {".r", "Rscript"},
                                  {".lua", "lua"},   {".bat", "cmd"}, {".ps1", "powershell"}};
  return {.interpreter = value_or(interpreters, lower(file.extension().string()), "bash"),
          .text = read_text(file),
          .where = {.file = file.string(), .line = 1}};
}

Script script_lines(const yaml::Node& lines, const Package& package) {
  Script script{.interpreter = package.is_for_windows() ? "cmd" : "bash", .where = lines.where()};
  for (const yaml::Node& line : lines.items()) {
    if (line.is_map()) {
      throw InputError(line.where(), "YAML reads this command as a map", "put it in quotes, since it holds `: `");
    }
    if (line.text_or("").contains(pin_marker)) throw InputError(line.where(), "a pin can only be a requirement");
    if (!line.is_null()) script.text.append(line.text()) += '\n';
  }
  return script;
}

std::optional<Script> top_level_script(const Package& package) {
  const yaml::Node build = package.document.root["build"];
  const yaml::Node lines = build["script"];
  const fs::path file = package.folder / (package.is_for_windows() ? "bld.bat" : "build.sh");
  if (lines.items().empty())
    return fs::exists(file) ? std::optional(activated_as_in(build, script_file(file, {}))) : std::nullopt;
  if (fs::exists(file) && !package.is_for_windows()) {
    throw InputError(lines.where(), "the recipe has both `build/script` and a build.sh", "remove one of them");
  }
  return activated_as_in(build, script_lines(lines, package));
}

std::optional<Script> output_script(const Package& package) {
  const yaml::Node& entry = package.sections.entry;
  if (!entry["script"].text_or("").empty()) {
    Script script = script_file(recipe_path(entry["script"].text(), package.folder), entry["script"].where());
    script.interpreter = entry["script_interpreter"].text_or(script.interpreter);
    return activated_as_in(entry["build"], script);
  }
  // conda-build activates for these whatever the recipe says.
  const yaml::Node lines = entry["build"]["script"];
  if (lines.items().empty()) return std::nullopt;
  std::error_code not_a_name;
  const bool names_file = lines.is_scalar() && fs::is_regular_file(package.folder / lines.text(), not_a_name);
  return names_file ? script_file(package.folder / lines.text(), lines.where()) : script_lines(lines, package);
}

}  // namespace pkgbuild::recipe::meta
