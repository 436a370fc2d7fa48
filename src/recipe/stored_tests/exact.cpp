#include "../v1/requirements.hpp"
#include "dialects.hpp"

namespace pkgbuild::recipe {
namespace {

constexpr std::int64_t format_version = 1;

Json patterns_to_json(const std::map<std::string, Strings>& patterns) {
  return Json::Object(patterns.begin(), patterns.end());
}

std::map<std::string, Strings> patterns_from_json(const Json& json) {
  std::map<std::string, Strings> patterns;
  for (const auto& [kind, list] : json.object()) patterns[kind] = list.strings();
  return patterns;
}

Requirements requirements_from_json(const Json& json) {
  Requirements requirements;
  for (const auto& spec : json.strings()) requirements.push_back({.spec = spec});
  return requirements;
}

Json test_to_json(const Test& test) {
  Json::Array scripts;
  for (const auto& script : test.scripts) {
    scripts.emplace_back(
        StringMap{{"interpreter", script.interpreter}, {"text", script.text}, {"folder", script.folder}});
  }
  Json json = Json::Object{{"requirements", specs_of(test.requirements)},
                           {"build_requirements", specs_of(test.build_requirements)},
                           {"imports", test.imports},
                           {"pip_check", test.pip_check},
                           {"scripts", scripts},
                           {"environment", test.environment},
                           {"downstream", test.downstream},
                           {"needs_gpu", test.needs_gpu}};
  if (test.contents) {
    json.set("contents", Json::Object{{"exists", patterns_to_json(test.contents->exists)},
                                      {"not_exists", patterns_to_json(test.contents->not_exists)},
                                      {"strict", test.contents->strict}});
  }
  return json;
}

Test test_from_json(const Json& json) {
  Test test{.requirements = requirements_from_json(json["requirements"]),
            .build_requirements = requirements_from_json(json["build_requirements"]),
            .imports = json["imports"].strings(),
            .pip_check = json["pip_check"].boolean(),
            .environment = json["environment"].string_map(),
            .downstream = json["downstream"].string(),
            .needs_gpu = json["needs_gpu"].boolean()};
  for (const auto& script : json["scripts"].array()) {
    test.scripts.push_back({.interpreter = script["interpreter"].string(),
                            .text = script["text"].string(),
                            .folder = script["folder"].string()});
  }
  if (const auto& contents = json["contents"]; !contents.is_null()) {
    test.contents = {.exists = patterns_from_json(contents["exists"]),
                     .not_exists = patterns_from_json(contents["not_exists"]),
                     .strict = contents["strict"].boolean()};
  }
  return test;
}

}  // namespace

void write_exact_tests(const std::vector<Test>& tests, const fs::path& file) {
  Json::Array entries;
  for (const auto& test : tests) entries.push_back(test_to_json(test));
  write_file(file, Json(Json::Object{{"version", format_version}, {"tests", entries}}).dump(2) + "\n");
}

std::vector<Test> read_exact_tests(const fs::path& file) {
  const auto json = Json::load(file);
  if (json["version"].integer() > format_version) {
    throw InputError(fmt::format("the package's tests are stored in format {}, and this pkgbuild reads format {}",
                                 json["version"].integer(), format_version),
                     "update pkgbuild");
  }
  std::vector<Test> tests;
  for (const auto& entry : json["tests"].array()) tests.push_back(test_from_json(entry));
  return tests;
}

}  // namespace pkgbuild::recipe
