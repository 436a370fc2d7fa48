#include "setup_py.hpp"

#include <set>

#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::recipe::python {

Strings imported_build_tools(const Project& project) {
  static const StringMap by_module = {{"Cython", "cython"},
                                      {"cffi", "cffi"},
                                      {"jinja2", "jinja2"},
                                      {"numpy", "numpy"},
                                      {"packaging", "packaging"},
                                      {"pkg_resources", "setuptools<81"},
                                      {"psutil", "psutil"},
                                      {"pybind11", "pybind11"},
                                      {"setuptools_rust", "setuptools-rust"},
                                      {"setuptools_scm", "setuptools-scm"},
                                      {"skbuild", "scikit-build"},
                                      {"wheel", "wheel"},
                                      {"yaml", "pyyaml"}};
  static const Regex import_line(R"((?m)^(?:\xEF\xBB\xBF)?(?:import|from)[ \t]+(\w+))");
  std::set<std::string> requirements;
  for (const Regex::Match& match : import_line.find_all(project.setup_py)) {
    const std::string module = match[1];
    const bool is_own =
        fs::exists(project.folder / (module + ".py")) || fs::exists(project.folder / module / "__init__.py");
    if (by_module.contains(module) && !is_own) requirements.insert(by_module.at(module));
  }
  return {requirements.begin(), requirements.end()};
}

Strings variables_read(const Project& project) {
  static const Regex reading(
      R"((?|(?:environ(?:\.get)?|getenv)\s*[(\[]\s*["']([A-Z]\w+)["']|["']([A-Z]\w+)["'] (?:not )?in os\.environ))");
  std::set<std::string> names;
  for (const Regex::Match& match : reading.find_all(project.setup_py)) names.insert(match[1]);
  return {names.begin(), names.end()};
}

}  // namespace pkgbuild::recipe::python
