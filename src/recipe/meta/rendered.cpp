#include "rendered.hpp"

#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::recipe::meta {
namespace {

void set_list(Json& section, std::string_view key, const Strings& items) {
  section.erase(key);
  if (!items.empty()) section.set(key, items);
}

}  // namespace

StringMap rendered_files(const Output& output, const Solution& solution, const Metadata& metadata) {
  const spec::Record& record = metadata.record;
  Json recipe = output.sections;
  recipe.set("package", StringMap{{"name", record.name}, {"version", record.version}});
  Json& build = recipe.member("build").set("number", record.build_number).set("string", record.build);
  build.erase("run_exports");
  if (metadata.run_exports != spec::RunExports{}) build.set("run_exports", spec::to_json(metadata.run_exports));

  Json& requirements = recipe.member("requirements");
  set_list(requirements, "build", exact_specs(solution.build));
  set_list(requirements, "host", exact_specs(solution.host));
  set_list(requirements, "run", record.depends);
  set_list(requirements, "run_constrained", record.constrains);
  Strings test_requirements;
  if (!metadata.tests.empty()) {
    for (const Requirement& requirement : metadata.tests.front().requirements)
      test_requirements.push_back(requirement.spec);
  }
  set_list(recipe.member("test"), "requires", test_requirements);

  std::string text;
  for (const char* name : {"package", "source", "build", "requirements", "app", "test", "about", "extra"}) {
    const Json& section = recipe[name];
    if (section.is_null() || section == Json::Object{}) continue;
    text += yaml::dump(yaml::from_json(Json::Object{{name, section}}));
    if (!text.ends_with('\n')) text += '\n';
  }
  return {{"meta.yaml", text}, {"conda_build_config.yaml", yaml::dump(yaml::from_json(output.variant))}};
}

}  // namespace pkgbuild::recipe::meta
