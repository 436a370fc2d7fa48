#include "project.hpp"

#include "../front_end.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "remote.hpp"
#include "render.hpp"
#include "settings.hpp"
#include "source/snapshot.hpp"
#include "source/work_tree.hpp"
#include "toml.hpp"

namespace pkgbuild::recipe::python {
namespace {

const Strings project_files = {"pyproject.toml", "setup.py"};

/// Left by earlier builds in the project's folder. setuptools would take their files for up to date.
const Strings leftovers = {"build/lib",     "build/lib.*",    "build/temp.*", "build/bdist.*", "_skbuild",
                           "**/*.egg-info", "**/__pycache__", ".venv",        ".tox",          ".nox"};

bool is_sdist(const fs::path& path) {
  static const Regex suffix(R"((?i)\.(tar\.(gz|bz2|xz)|tgz|zip)$)");
  return suffix.search(path.native()).has_value();
}

std::string last_group(std::string_view text, std::string_view pattern) {
  const auto match = Regex(pattern).search(text);
  return match ? match->groups.back().value_or("") : "";
}

std::string find_in_file(const fs::path& file, std::string_view pattern) {
  try {
    return fs::is_regular_file(file) ? last_group(read_text(file), pattern) : "";
  } catch (const Error&) {
    // Such as a setup.py in Shift JIS, which is the back end's to read.
    return "";
  }
}

std::string package_info_pattern(std::string_view field) {
  return fmt::format(R"((?mi)^{}: *(\S+))", field);
}

/// A field that setup.cfg or the call in setup.py spells out.
std::string setuptools_literal(const fs::path& folder, std::string_view field) {
  std::string configured = find_in_file(
      folder / "setup.cfg", fmt::format(R"((?m)^\[metadata\]\n(?:(?!\[).*\n)*?{} *[=:] *([\w.!+-]+) *$)", field));
  if (!configured.empty()) return configured;
  // Only at the call's own depth of brackets: Extension(name="...") names a module.
  constexpr std::string_view earlier_arguments = R"((?m)^[ \w.]*\bsetup\((?:[^()]|(\((?:[^()]++|(?1))*+\)))*?)";
  return find_in_file(folder / "setup.py",
                      fmt::format(R"({}\b{}\s*=\s*["']([\w.!+-]+)["']\s*[,)])", earlier_arguments, field));
}

/// A dynamic version that a back end's settings say is written in a file.
std::string version_in_named_file(const yaml::Node& tool, const fs::path& folder) {
  constexpr std::string_view assignment = R"((?mi)^_*version_*\s*(?::\s*str\s*)?=\s*["']([^"']+)["'])";
  const yaml::Node setuptools = tool["setuptools"]["dynamic"]["version"];
  Strings files = {tool["hatch"]["version"]["path"].text_or("")};
  if (const yaml::Node scikit = tool["scikit-build"]["metadata"]["version"]; scikit.is_map()) {
    if (!scikit.contains("regex")) files.push_back(scikit["input"].text_or(""));
  }
  if (setuptools.contains("attr")) {
    const std::string module = fs::path(replace_all(setuptools["attr"].text(), ".", "/")).parent_path();
    append(files, {module + ".py", module + "/__init__.py", "src/" + module + ".py", "src/" + module + "/__init__.py"});
  }
  for (const std::string& file : files) {
    if (std::string version = find_in_file(folder / file, assignment); !version.empty()) return version;
  }
  const Strings plain = setuptools["file"].texts();
  if (!plain.empty()) return find_in_file(folder / plain.front(), R"((\S+))");
  return find_in_file(folder / "meson.build", R"(\bproject\s*\([^()]*?\bversion\s*:\s*'([^']+)'\s*[,)])");
}

void fill(std::string& field, const std::string& value) {
  if (field.empty()) field = value;
}

/// Only a guess: what a setup.py cannot tell outside its build is left to the back end.
void ask_setup_py(Project& project, const RenderOptions& options, Reporter& reporter) {
  const bool version_known = !project.version.empty() || options.overrides.version;
  if ((!project.name.empty() && version_known) || !options.run_python || project.setup_py.empty()) return;
  try {
    const std::string program = read_file(data_folder() / "share/wheel/read_setup.py");
    const Json answer = Json::parse(options.run_python(program, project.folder), "the answer of setup.py");
    if (answer.contains("error")) throw Failure(answer["error"].string());
    fill(project.name, answer["name"].string_or(""));
    fill(project.version, answer["version"].string_or(""));
  } catch (const net::TransientError&) {
    throw;
  } catch (const Error& error) {
    check_interrupt();
    reporter.detail(fmt::format("setup.py did not run outside its build: {}", error.what()));
  }
}

void read_declared(Project& project) {
  const yaml::Node version = project.pyproject["project"]["version"];
  if (!version.is_null() && !(version.is_quoted() && spec::try_parse_python_version(version.text()))) {
    throw InputError(version.where(), "the version must be a string that follows PEP 440, such as \"1.2.0\"");
  }
  project.name = project.pyproject["project"]["name"].text_or("");
  project.version = version.text_or("");
  if (!project.name.empty() && !spec::is_project_name(project.name)) {
    throw InputError(project.pyproject["project"]["name"].where(),
                     fmt::format("'{}' is no valid project name", project.name));
  }
}

void forget_invalid(Project& project) {
  if (!spec::is_project_name(project.name)) project.name.clear();
  if (!spec::try_parse_python_version(project.version)) project.version.clear();
}

void read_name_and_version(Project& project, const RenderOptions& options, Reporter& reporter) {
  read_declared(project);
  for (const auto& [field, value] : {std::pair("name", &project.name), std::pair("version", &project.version)}) {
    fill(*value, find_in_file(project.folder / "PKG-INFO", package_info_pattern(field)));
    fill(*value, setuptools_literal(project.folder, field));
    fill(*value, project.pyproject["tool"]["poetry"][field].text_or(""));
  }
  if (project.version.empty()) project.version = version_in_named_file(project.pyproject["tool"], project.folder);
  forget_invalid(project);
  ask_setup_py(project, options, reporter);
  forget_invalid(project);
}

Project in_folder(const fs::path& path) {
  const fs::path folder = fs::canonical(fs::is_directory(path) ? path : fs::absolute(path).parent_path());
  Project project{.place = source::place_in_repository(folder), .folder = folder};
  project.source.origin =
      source::PathSource{.path = folder, .use_gitignore = true, .exclude = leftovers, .with_repository = true};
  return project;
}

Project in_sdist(const fs::path& path) {
  Project project{.file = fs::absolute(path).lexically_normal()};
  project.source.origin = source::UrlSource{.urls = {"file://" + url_encode(project.file.string(), "/")},
                                            .checksums = {{Algorithm::sha256, digest_file(project.file)}}};
  return project;
}

/// The project's source and place; its `folder` only if it is the user's own.
Project locate(const fs::path& recipe, const RenderOptions& options) {
  if (const fs::path& folder = options.overrides.source_folder; !folder.empty()) {
    if (!fs::is_directory(folder)) throw InputError(fmt::format("the source {} is no folder", folder.string()));
    const auto git = is_remote(recipe) ? parse_git_project(recipe) : std::nullopt;
    return in_folder(git && fs::is_directory(folder / git->subdirectory) ? folder / git->subdirectory : folder);
  }
  if (!is_remote(recipe)) return !fs::is_directory(recipe) && is_sdist(recipe) ? in_sdist(recipe) : in_folder(recipe);
  if (const auto git = parse_git_project(recipe)) {
    Project project{.place = git->subdirectory};
    project.source.origin = options.overrides.source ? options.overrides.source->origin : git->git;
    return project;
  }
  if (!options.fetch_sdist) throw InputError(fmt::format("cannot ask pip for {} here", recipe.string()));
  return in_sdist(options.fetch_sdist(recipe));
}

Project open_project(const fs::path& recipe, const RenderOptions& options, Reporter& reporter) {
  Project project = locate(recipe, options);
  const fs::path own_folder = project.folder;
  project.source = with_local_changes({project.source}, {.patches = options.overrides.patches}).front();
  if (own_folder.empty() || !project.source.patches.empty()) {
    // Nothing can be said of a remote project without fetching it.
    source::FetchOptions online = options.fetch;
    online.offline = false;
    project.folder = source::readable_folder(project.source, online, reporter) / project.place;
  }
  const auto found =
      std::ranges::find_if(project_files, [&](const std::string& name) { return fs::exists(project.folder / name); });
  if (found == project_files.end()) {
    const bool is_git = std::holds_alternative<source::GitSource>(project.source.origin);
    throw InputError(fmt::format("{} has neither a pyproject.toml nor a setup.py",
                                 own_folder.empty() ? redact(recipe.string()) : own_folder.string()),
                     is_git ? "for a project in a subfolder, add #subdirectory=DIR" : "");
  }
  const bool is_archive = !project.file.empty();
  if (!is_archive) project.file = (own_folder.empty() ? project.folder : own_folder) / *found;
  project.source.where = {project.file};
  if (*found == "pyproject.toml") {
    project.pyproject =
        parse_toml_tree(read_text(project.folder / *found), is_archive ? project.file / *found : project.file);
  }
  if (fs::exists(project.folder / "setup.py")) project.setup_py = read_file(project.folder / "setup.py");
  return project;
}

std::string stand_in_name(const fs::path& recipe) {
  static const Regex version_and_suffix(R"((?:-\d.*)?\.(?:tar\.\w+|tgz|zip)$)");
  const fs::path own = contains(project_files, recipe.filename().string()) ? recipe.parent_path() : recipe;
  const std::string text = is_remote(recipe) ? remote_name(recipe) : own.filename().string();
  const std::string name = Regex("[^A-Za-z0-9]+").replace(version_and_suffix.replace(text, ""), "-");
  return trim(name, "-").empty() ? "project" : std::string(trim(name, "-"));
}

}  // namespace

bool is_project(const fs::path& path) {
  if (fs::is_directory(path)) return fs::exists(path / project_files[0]) || fs::exists(path / project_files[1]);
  return fs::exists(path) && (contains(project_files, path.filename().string()) || is_sdist(path));
}

Project read_project(const fs::path& path, const RenderOptions& options, Reporter& reporter) {
  Project project = open_project(path, options, reporter);
  project.settings = with_overrides(project.pyproject["tool"]["pkgbuild"], options.overrides);
  read_name_and_version(project, options, reporter);
  project.name_is_unknown = project.name.empty();
  if (project.name_is_unknown) project.name = stand_in_name(path);
  return project;
}

}  // namespace pkgbuild::recipe::python
