#include "variables.hpp"

#include "windows/scripts.hpp"

namespace pkgbuild::workspace {
namespace {

std::string expand(std::string text, const Environment& variables, std::string_view before, std::string_view after) {
  if (!text.contains(before)) return text;
  for (const auto& [name, value] : variables)
    text = replace_all(text, fmt::format("{}{}{}", before, name, after), value);
  return text;
}

}  // namespace

std::string major_minor(const std::string& version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

Environment prefix_variables(const Prefix& prefix, const spec::Record& package, const spec::Platforms& platforms) {
  Environment variables{{"PREFIX", prefix.seen_as},
                        {"PKG_NAME", package.name},
                        {"PKG_VERSION", package.version},
                        {"PKG_BUILDNUM", std::to_string(package.build_number)},
                        {"PKG_BUILD_STRING", package.build},
                        {"ARCH", platforms.host.conda_architecture()},
                        {"SUBDIR", platforms.host.subdir},
                        {"SHLIB_EXT", ".so"},
                        {"build_platform", platforms.build.subdir},
                        {"host_platform", platforms.host.subdir},
                        {"target_platform", platforms.host.subdir},
                        {"CPU_COUNT", std::to_string(machine_resources().cores)},
                        {"PYTHON", prefix.seen_as / "bin/python"},
                        {"PYTHONNOUSERSITE", "1"}};
  if (const std::string version = prefix.python_version(); !version.empty()) {
    const fs::path site_packages = prefix.seen_as / prefix.site_packages();
    variables.insert({{"PY_VER", version},
                      {"CONDA_PY", replace_all(version, ".", "")},
                      {"PY3K", version.starts_with('3') ? "1" : "0"},
                      {"SP_DIR", site_packages},
                      {"STDLIB_DIR", site_packages.parent_path()}});
  }
  if (const spec::Record* numpy = prefix.find("numpy")) {
    const std::string version = major_minor(numpy->version);
    variables.insert({{"NPY_VER", version}, {"CONDA_NPY", replace_all(version, ".", "")}});
  }
  if (prefix.find("perl") != nullptr) variables["PERL"] = prefix.seen_as / "bin/perl";
  if (prefix.find("r-base") != nullptr) variables["R"] = prefix.seen_as / "bin/R";
  if (prefix.find("lua") != nullptr) {
    variables.insert({{"LUA", prefix.seen_as / "bin/lua"}, {"LUA_INCLUDE_DIR", prefix.seen_as / "include"}});
  }
  if (!platforms.host.is_windows()) return variables;
  Environment of_windows = windows::prefix_variables(prefix.seen_as);
  of_windows.merge(variables);
  return of_windows;
}

Environment build_variables(const Prefix& host, const Prefix& tools, const spec::Platforms& platforms) {
  return {{"BUILD_PREFIX", tools.seen_as},
          {"BUILD", platforms.build.triple()},
          {"CONDA_BUILD", "1"},
          {"CONDA_BUILD_STATE", "BUILD"},
          {"CONDA_BUILD_CROSS_COMPILATION", platforms.host == platforms.build ? "0" : "1"},
          {"CMAKE_GENERATOR", "Unix Makefiles"},
          {"LD_RUN_PATH", host.seen_as / "lib"},
          {"PKG_CONFIG_PATH", host.seen_as / "lib/pkgconfig"},
          {"NPY_DISTUTILS_APPEND_FLAGS", "1"},
          // pip reads "False" here as "do not isolate".
          {"PIP_NO_BUILD_ISOLATION", "False"},
          {"PIP_NO_DEPENDENCIES", "True"},
          {"PIP_IGNORE_INSTALLED", "True"},
          {"PIP_NO_INDEX", "True"},
          {"PIP_DISABLE_PIP_VERSION_CHECK", "1"},
          {"PYTHONHASHSEED", "0"}};
}

Environment passed_variables(const recipe::Step& step, const Environment& caller) {
  Environment values;
  for (const Strings& names : {step.passed_variables, step.secret_variables}) {
    for (const std::string& name : names) {
      if (caller.contains(name)) values[name] = caller.at(name);
    }
  }
  return values;
}

Environment passed_variables(Workspace& workspace, const recipe::Step& step) {
  Environment values = passed_variables(step, workspace.settings().environment);
  for (const std::string& name : step.secret_variables) workspace.log().hide(value_or(values, name));
  return values;
}

std::string expand_marks(std::string text, const Environment& variables) {
  return expand(std::move(text), variables, "${{ ", " }}");
}

std::string expand_variables(std::string text, const Environment& variables) {
  return expand(expand_marks(std::move(text), variables), variables, "${", "}");
}

}  // namespace pkgbuild::workspace
