#include "schema.hpp"

namespace pkgbuild::recipe::meta {
namespace {

struct Keys {
  Strings implemented;
  /// Refused unless they are empty or false.
  Strings refused;
};

const std::map<std::string_view, Keys> sections = {
    {"", {words("package source build requirements outputs test app about extra")}},
    {"package", {words("name version")}},
    {"source",
     {words("url fn md5 sha1 sha224 sha256 sha384 sha512 content_sha256 content_sha384 content_sha512 "
            "content_hash_skip path git_url git_rev git_tag git_branch git_depth folder no_hoist patches"),
      words("hg_url hg_tag svn_url svn_rev svn_ignore_externals svn_username svn_password path_via_symlink")}},
    {"build",
     {words("number string skip script script_env entry_points noarch python_version_independent features "
            "track_features run_exports ignore_run_exports ignore_run_exports_from force_use_keys force_ignore_keys "
            "merge_build_host always_include_files include_recipe skip_compile_pyc no_link binary_relocation rpaths "
            "rpaths_patcher runpath_whitelist detect_binary_files_with_prefix has_prefix_files binary_has_prefix_files "
            "ignore_prefix_files missing_dso_whitelist pre-link post-link pre-unlink osx_is_app msvc_compiler "
            "preserve_egg_dir activate_in_script preferred_env requires_features provides_features "
            "python_site_packages_path error_overlinking overlinking_ignore_patterns disable_pip pin_depends"),
      words("noarch_python preferred_env_executable_paths error_overdepending")}},
    {"requirements", {words("build host run run_constrained"), words("conflicts")}},
    {"outputs",
     {words("name version type script script_interpreter files build requirements test about extra number string "
            "noarch entry_points run_exports features track_features python_version_independent target"),
      words("noarch_python")}},
    {"test", {words("requires imports commands script script_interpreter files source_files downstreams")}},
    {"app", {words("entry summary type cli_opts own_environment"), words("icon")}},
    {"about",
     {words("home dev_url doc_url doc_source_url license license_url license_family license_file summary description "
            "identifiers tags keywords readme prelink_message")}},
};

void check_section(const yaml::Node& node, std::string_view name, Reporter& reporter) {
  const Keys& keys = sections.at(name);
  for (const yaml::Entry& entry : node.entries()) {
    if (contains(keys.refused, entry.key) && is_on(entry.value)) {
      throw InputError(entry.where, fmt::format("pkgbuild does not implement `{}/{}`", name, entry.key),
                       "docs/compatibility.md lists what to use instead");
    }
  }
  Strings known = keys.implemented;
  append(known, keys.refused);
  yaml::warn_of_unknown_keys(node, known, reporter);
}

void check_package_sections(const yaml::Node& node, Reporter& reporter) {
  for (const char* name : {"build", "test", "about"}) check_section(node[name], name, reporter);
  if (!node["requirements"].is_list()) check_section(node["requirements"], "requirements", reporter);
  if (node["extra"].is_map()) {
    yaml::warn_of_unknown_keys(node["extra"]["pkgbuild"], {"network", "gpu_tests", "wheel", "waive"}, reporter);
  }
}

}  // namespace

void check_keys(const yaml::Node& root, Reporter& reporter) {
  for (const char* name : {"package", "app"}) check_section(root[name], name, reporter);
  check_section(root, "", reporter);
  check_package_sections(root, reporter);
  for (const yaml::Node& source : root["source"].items()) check_section(source, "source", reporter);
  if (root["outputs"].is_map()) {
    throw InputError(root["outputs"].where(), "`outputs` must be a list", "start each output with `- name:`");
  }
  for (const yaml::Node& output : root["outputs"].items()) {
    check_section(output, "outputs", reporter);
    check_package_sections(output, reporter);
    if (const std::string type = output["type"].text_or("conda"); !type.starts_with("conda")) {
      throw InputError(output["type"].where(),
                       fmt::format("pkgbuild does not implement outputs of the type `{}`", type),
                       "`--format wheel` makes a wheel of a conda output");
    }
  }
}

}  // namespace pkgbuild::recipe::meta
