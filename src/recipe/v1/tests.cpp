#include "tests.hpp"

#include "requirements.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

constexpr std::string_view python_prefix = "python ";

std::vector<Test> python_tests(const yaml::Node& node) {
  Test test{.imports = node["imports"].texts(), .pip_check = node["pip_check"].boolean_or(true)};
  if (test.pip_check) test.requirements.push_back({.spec = "pip", .where = node.where()});
  std::vector<Test> tests;
  for (const auto& version : node["python_version"].texts()) {
    const bool has_comparison = version.find_first_of("=<>") == 0 || version.contains(' ');
    tests.push_back(test);
    tests.back().requirements.push_back(
        {.spec = canonical_spec((has_comparison ? "python " : "python=") + version), .where = node.where()});
  }
  return tests.empty() ? std::vector{test} : tests;
}

/// A script that loads each of `modules` with `statement`, in which {} stands for the module.
Test loading_test(const yaml::Node& modules, std::string package, std::string program, std::string_view statement) {
  std::string text;
  for (const auto& name : modules.texts()) text += replace_all(statement, "{}", name) + "\n";
  return {.requirements = {{.spec = std::move(package), .where = modules.where()}},
          .scripts = {{.interpreter = std::move(program), .text = text, .where = modules.where()}}};
}

Test contents_test(const yaml::Node& node) {
  ContentsTest contents{.strict = node["strict"].boolean_or(false)};
  for (const char* kind : {"files", "bin", "lib", "include", "site_packages"}) {
    const auto patterns = node[kind];
    if (patterns.is_null()) continue;
    contents.exists[kind] = (patterns.is_map() ? patterns["exists"] : patterns).texts();
    if (patterns.is_map()) contents.not_exists[kind] = patterns["not_exists"].texts();
  }
  return {.contents = contents};
}

Test script_test(const yaml::Node& node, const ScriptFolder& folder) {
  const auto section = read_script(node["script"], folder);
  if (!section.secrets.empty()) {
    throw InputError(node["script"]["secrets"].where(), "pkgbuild does not hand secrets to tests");
  }
  Test test{.requirements = read_requirements(node["requirements"]["run"]),
            .build_requirements = read_requirements(node["requirements"]["build"]),
            .environment = section.environment,
            .recipe_files = node["files"]["recipe"].texts(),
            .source_files = node["files"]["source"].texts()};
  if (section.script) test.scripts.push_back(*section.script);
  return test;
}

std::vector<Test> read_test(const yaml::Node& node, const ScriptFolder& folder) {
  if (node.contains("python")) return python_tests(node["python"]);
  if (node.contains("perl")) return {loading_test(node["perl"]["uses"], "perl", "perl", "use {};")};
  if (node.contains("r")) return {loading_test(node["r"]["libraries"], "r-base", "Rscript", "library({})")};
  if (node.contains("ruby")) return {loading_test(node["ruby"]["requires"], "ruby", "ruby", "require '{}'")};
  if (node.contains("package_contents")) return {contents_test(node["package_contents"])};
  if (node.contains("downstream")) return {Test{.downstream = node["downstream"].text_or("")}};
  if (node.contains("script") || node.contains("requirements")) return {script_test(node, folder)};
  throw InputError(node.where(), "this test is of no known kind",
                   "give it one of script, python, perl, r, ruby, package_contents and downstream");
}

Json script_test_to_json(const Test& test) {
  Json entry;
  auto& script = entry.member("script");
  script.set("content", "");
  for (const auto& only : test.scripts) {
    script.set("content", only.text);
    script.set("interpreter", interpreter_name(only.interpreter));
    if (!only.folder.empty()) script.set("cwd", replace_all(only.folder, "$PREFIX/", ""));
  }
  if (!test.environment.empty()) script.set("env", test.environment);
  if (!test.requirements.empty()) entry.member("requirements").set("run", specs_of(test.requirements));
  if (!test.build_requirements.empty()) entry.member("requirements").set("build", specs_of(test.build_requirements));
  return entry;
}

/// Joins the test to the last entry if they differ only in the Python version.
void add_python_test(const Test& test, Json::Array& entries) {
  Json python = Json::Object{{"imports", test.imports}, {"pip_check", test.pip_check}};
  const auto last_spec = test.requirements.empty() ? "" : test.requirements.back().spec;
  if (last_spec.starts_with(python_prefix)) {
    const Json last = entries.empty() ? Json() : entries.back()["python"];
    if (last.contains("python_version") && last["imports"] == python["imports"] &&
        last["pip_check"] == python["pip_check"]) {
      python = last;
      entries.pop_back();
    }
    python.member("python_version").push_back(last_spec.substr(python_prefix.size()));
  }
  entries.emplace_back(Json::Object{{"python", python}});
}

}  // namespace

std::vector<Test> read_tests(const yaml::Node& list, const ScriptFolder& folder) {
  std::vector<Test> tests;
  for (const auto& node : list.items()) {
    for (auto& test : read_test(node, folder)) tests.push_back(std::move(test));
  }
  return tests;
}

Json tests_to_json(const std::vector<Test>& tests) {
  Json::Array entries;
  for (const auto& test : tests) {
    if (test.contents || test.needs_gpu) continue;
    if (!test.downstream.empty()) {
      entries.emplace_back(Json::Object{{"downstream", test.downstream}});
    } else if (!test.imports.empty() || test.pip_check) {
      add_python_test(test, entries);
    } else {
      entries.push_back(script_test_to_json(test));
    }
  }
  return entries;
}

}  // namespace pkgbuild::recipe::v1
