#include "pkgbuild/recipe/scaffold.hpp"

#include "../python/project.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/version.hpp"

namespace pkgbuild::recipe {
namespace {

struct Project {
  /// A folder of share/init.
  std::string kind;
  bool exists = true;
  std::string name;
  std::string version;
  Strings build_backend;
};

std::string first_group(std::string_view pattern, std::string_view text) {
  const auto match = Regex(pattern).search(text);
  return match ? (*match)[1] : "";
}

Project python_project(const fs::path& folder) {
  Reporter silent;
  const python::Project read = python::read_project(folder, {}, silent);
  const auto variable = [&](const std::string& name) {
    return first_group("(?m)^" + name + R"(\s*=\s*["']([^"']+)["'])", read.setup_py);
  };
  Project project{.kind = "python",
                  .name = read.name_is_unknown ? variable("name") : read.name,
                  .version = read.version.empty() ? variable("version") : read.version};
  const yaml::Node requirements = read.pyproject["build-system"]["requires"];
  for (const auto& requirement : requirements.is_null() ? Strings{"setuptools"} : requirements.texts()) {
    project.build_backend.push_back(lower(first_group(R"(([\w.-]+))", requirement)));
  }
  return project;
}

Project find_project(const fs::path& folder) {
  if (fs::exists(folder / "pyproject.toml") || fs::exists(folder / "setup.py")) return python_project(folder);
  if (!fs::exists(folder / "CMakeLists.txt")) return {.kind = "cmake", .exists = false};
  const auto arguments = first_group(R"((?im)^\s*project\s*\(([^)]*))", read_text(folder / "CMakeLists.txt"));
  return {.kind = "cmake",
          .name = first_group(R"(^\s*"?([\w.-]+))", arguments),
          .version = first_group(R"(\bVERSION\s+"?([\d.]+))", arguments)};
}

std::string package_name(const fs::path& folder, const Project& project, const ScaffoldOptions& options) {
  const Regex invalid("[^a-z0-9_.]+");
  const auto parts = words(fs::absolute(folder).lexically_normal().native(), "/");
  const auto found = project.name.empty() && !parts.empty() ? parts.back() : project.name;
  auto name = options.name.empty() ? std::string(trim(invalid.replace(lower(found), "-"), "-.")) : options.name;
  if (Regex("[a-z0-9_][a-z0-9_.-]*").full_match(name)) return name;
  throw InputError(fmt::format("'{}' is no package name", options.name.empty() ? found : name),
                   "give --name, in lower-case letters, digits, '-', '_' and '.'");
}

std::string package_version(const Project& project, const ScaffoldOptions& options) {
  const auto is_valid = [](const std::string& text) {
    return Regex(R"([\w.+!]+)").full_match(text) && spec::is_version(text);
  };
  if (options.version.empty()) return is_valid(project.version) ? project.version : "0.1.0";
  if (!is_valid(options.version)) throw InputError(fmt::format("'{}' is no version", options.version));
  return options.version;
}

/// What the project's users import: the package of its name in any letter case, or else its only one.
std::string module_name(const fs::path& folder, const std::string& package) {
  const std::string expected = replace_all(package, "-", "_");
  Strings found;
  for (const fs::path& parent : {folder, folder / "src"}) {
    std::error_code missing;
    for (const fs::path& entry : fs::directory_iterator(parent, missing)) {
      const std::string name = entry.stem();
      const bool is_package = fs::exists(entry / "__init__.py", missing);
      if (lower(name) == expected && (is_package || entry.extension() == ".py")) return name;
      if (is_package && !contains(words("test tests docs examples benchmarks tools scripts src"), name))
        found.push_back(name);
    }
  }
  return found.size() == 1 ? found.front() : expected;
}

StringMap template_values(const fs::path& folder, const Project& project, const ScaffoldOptions& options) {
  const auto name = package_name(folder, project, options);
  return {{"@NAME@", name},
          {"@VERSION@", package_version(project, options)},
          {"@SOURCE@", project.exists ? ".." : "src"},
          {"@MODULE@", module_name(folder, name)},
          {"@BACKEND@", "- " + join(project.build_backend, "\n    - ")},
          {"@TEST@", project.exists ? "[]  # Add commands that try the installed files."
                                    : fmt::format(R"(['test -f "$PREFIX/lib/lib{}.so"'])", name)}};
}

}  // namespace

std::vector<fs::path> scaffold(const fs::path& folder, const ScaffoldOptions& options) {
  const auto project = find_project(folder);
  const auto templates = data_folder() / "share/init";
  const auto recipe_folder = project.exists ? folder / "recipe" : folder;
  const char* const recipe_name = options.format == Format::recipe_yaml ? "recipe.yaml" : "meta.yaml";

  std::vector<std::pair<fs::path, fs::path>> copies = {
      {templates / project.kind / recipe_name, recipe_folder / recipe_name}};
  std::vector<fs::path> must_be_new = {recipe_folder / "meta.yaml", recipe_folder / "recipe.yaml"};
  for (const auto& name : project.exists ? Strings{} : list_files(templates / "starter")) {
    copies.emplace_back(templates / "starter" / name, must_be_new.emplace_back(folder / "src" / name));
  }
  for (const auto& file : must_be_new) {
    if (fs::exists(fs::symlink_status(file))) throw InputError(fmt::format("{} already exists", file.string()));
  }

  const auto values = template_values(folder, project, options);
  std::vector<fs::path> written;
  for (const auto& [from, to] : copies) {
    auto text = read_text(from);
    for (const auto& [mark, value] : values) text = replace_all(text, mark, value);
    write_file(to, text);
    written.push_back(to.lexically_normal());
  }
  return written;
}

}  // namespace pkgbuild::recipe
