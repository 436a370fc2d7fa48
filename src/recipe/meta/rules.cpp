// What the `build` and `about` sections say of a package's files and metadata.
#include "reader.hpp"

namespace pkgbuild::recipe::meta {
namespace {

/// A list of patterns, or a boolean for all files or none.
Strings patterns_or_all(const yaml::Node& node, const Strings& fallback) {
  if (node.is_null()) return fallback;
  const bool is_boolean = node.is_scalar() && contains({"true", "yes", "on", "false", "no", "off"}, lower(node.text()));
  if (!is_boolean) return node.texts();
  return is_on(node) ? Strings{"**"} : Strings{};
}

std::string noarch_kind(const yaml::Node& node) {
  if (!is_on(node)) return {};
  if (lower(node.text()) == "true") return "generic";
  if (node.text() == "python" || node.text() == "generic") return node.text();
  throw InputError(node.where(), fmt::format("unknown kind of noarch `{}`", node.text()), "use python or generic");
}

std::optional<payload::Patterns> read_files(const yaml::Node& files) {
  if (!files.is_map() && files.texts().empty()) return std::nullopt;
  if (!files.is_map()) return payload::Patterns{.include = files.texts(), .installed_too = true};
  yaml::reject_unknown_keys(files, {"include", "exclude"});
  return payload::Patterns{.include = files["include"].texts(), .exclude = files["exclude"].texts()};
}

/// post-link.sh serves the top level, NAME-post-link.sh an output, and `build/post-link` names any other.
std::map<std::string, fs::path> find_link_scripts(const Package& package) {
  const std::string prefix = package.sections.is_top_level ? "" : package.sections.name.text() + "-";
  const char* extension = package.is_for_windows() ? ".bat" : ".sh";
  std::map<std::string, fs::path> scripts;
  for (const char* action : {"pre-link", "post-link", "pre-unlink"}) {
    const yaml::Node named = package.sections.build[action];
    const fs::path file = package.folder / (named.text_or(prefix + action) + extension);
    if (fs::exists(file)) {
      scripts[action] = file;
    } else if (!named.is_null()) {
      throw InputError(named.where(), fmt::format("there is no script {}", file.string()));
    }
  }
  return scripts;
}

Json read_index(const Package& package) {
  const Sections& sections = package.sections;
  Json index = Json::Object{};
  const auto copy = [&](std::string_view key, const yaml::Node& node) {
    if (node.is_map()) index.set(key, yaml::to_json(node));
    if (!node.is_map() && !node.texts().empty()) index.set(key, join(node.texts(), " "));
  };
  for (const char* key : {"license", "license_family"}) copy(key, sections.about[key]);
  for (const char* key : {"features", "track_features", "provides_features", "requires_features", "preferred_env",
                          "python_site_packages_path"}) {
    copy(key, sections.build[key]);
  }
  if (const yaml::Node app = package.document.root["app"]; !app["entry"].is_null()) {
    index.set("type", "app");
    copy("summary", app["summary"]);
    for (const char* key : {"entry", "type", "cli_opts"}) copy(fmt::format("app_{}", key), app[key]);
    if (is_on(app["own_environment"])) index.set("app_own_environment", true);
  }
  return index;
}

/// What conda-build calls overlinking is the audit's check `needed-library`.
Json read_settings(const Sections& sections) {
  const yaml::Node own = sections.extra["pkgbuild"];
  Strings waivers = own["waive"].texts();
  if (!sections.build["error_overlinking"].boolean_or(true)) waivers.emplace_back("needed-library");
  for (const std::string& pattern : sections.build["overlinking_ignore_patterns"].texts()) {
    waivers.push_back("needed-library:" + pattern);
  }
  Json settings = yaml::to_json(own);
  if (!waivers.empty()) settings.set("waive", waivers);
  return settings;
}

}  // namespace

payload::Rules read_rules(const Package& package) {
  const yaml::Node& build = package.sections.build;
  const std::string noarch = noarch_kind(build["noarch"]);
  return {.files = read_files(package.sections.entry["files"]),
          .always_include_files = build["always_include_files"].texts(),
          .noarch = noarch,
          .python_version_independent = noarch.empty() && is_on(build["python_version_independent"]),
          .entry_points = build["entry_points"].texts(),
          .skip_compile_pyc = build["skip_compile_pyc"].texts(),
          .preserve_egg_dir = is_on(build["preserve_egg_dir"]),
          .no_link = build["no_link"].texts(),
          .binary_relocation = patterns_or_all(build["binary_relocation"], {"**"}),
          .rpaths = patterns_or_all(build["rpaths"], {"lib"}),
          .rpath_allowlist = build["runpath_whitelist"].texts(),
          .detect_binary_files_with_prefix =
              build["detect_binary_files_with_prefix"].boolean_or(build["binary_has_prefix_files"].texts().empty()),
          .has_prefix_files = build["has_prefix_files"].texts(),
          .binary_has_prefix_files = build["binary_has_prefix_files"].texts(),
          .ignore_prefix_files = patterns_or_all(build["ignore_prefix_files"], {}),
          .link_scripts = find_link_scripts(package)};
}

void read_description(Output& output, const Package& package) {
  const Sections& sections = package.sections;
  output.index = read_index(package);
  output.about =
      Json::Object{{"extra", yaml::to_json(sections.extra.is_null() ? yaml::Node::map({}) : sections.extra)}};
  for (const yaml::Entry& entry : sections.about.entries()) {
    if (!entry.value.is_null()) output.about.set(entry.key, yaml::to_json(entry.value));
  }
  for (const char* key : {"identifiers", "keywords", "tags"}) output.about.set(key, sections.about[key].texts());
  for (const std::string& file : sections.about["license_file"].texts()) {
    output.license_files.push_back(
        replace_all(replace_all(file, "${RECIPE_DIR}", package.folder.string()), "${SRC_DIR}/", ""));
  }
  output.missing_dso_allowlist = sections.build["missing_dso_whitelist"].texts();
  output.include_recipe = sections.build["include_recipe"].boolean_or(true);
  output.settings = read_settings(sections);
  output.sections = Json::Object{{"source", yaml::to_json(package.document.root["source"])},
                                 {"app", yaml::to_json(package.document.root["app"])},
                                 {"build", yaml::to_json(sections.build)},
                                 {"test", yaml::to_json(sections.test)},
                                 {"about", yaml::to_json(sections.about)},
                                 {"extra", yaml::to_json(sections.extra)}};
}

}  // namespace pkgbuild::recipe::meta
