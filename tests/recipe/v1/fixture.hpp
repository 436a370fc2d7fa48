#pragma once

#include "recipe/v1/render.hpp"
#include "recipe/v1/requirements.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {

struct RecipeYaml {
  static inline const std::string package = "package: {name: x, version: 1.10}\n";

  std::vector<recipe::Job> jobs(const std::string& text) {
    write_file(folder / "recipe.yaml", text);
    return recipe::v1::render(folder / "recipe.yaml", options, reporter);
  }
  std::vector<recipe::Output> outputs(const std::string& text) {
    std::vector<recipe::Output> all;
    for (const auto& job : jobs(text)) all.insert(all.end(), job.outputs.begin(), job.outputs.end());
    return all;
  }
  /// The one output of a recipe with `package` and these sections.
  recipe::Output only(const std::string& sections) {
    const auto all = outputs(package + sections);
    REQUIRE(all.size() == 1);
    return all.front();
  }
  std::string error(const std::string& sections) {
    return message_of([&] { jobs(package + sections); });
  }
  void variants(const std::string& text, const std::string& name = "variants.yaml") const {
    write_file(folder / name, text);
  }

  TemporaryFolder folder;
  recipe::RenderOptions options = {.target_platform = "linux-64"};
  RecordingReporter reporter;
};

}  // namespace pkgbuild::testing
