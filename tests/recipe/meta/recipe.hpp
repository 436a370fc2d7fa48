#pragma once

#include "pkgbuild/recipe/finalize.hpp"
#include "pkgbuild/recipe/render.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "support/testing.hpp"

namespace pkgbuild::recipe::meta_testing {

using testing::ContainsSubstring;

inline const std::string header = "package: {name: demo, version: 1.2.3}\n";

/// A folder with a meta.yaml and other files.
struct Recipe {
  explicit Recipe(const std::string& text, const StringMap& files = {}) {
    write_file(folder / "meta.yaml", text);
    testing::write_files(folder.path(), files);
  }

  std::vector<Job> jobs() { return render(folder.path(), options, reporter); }
  Job job() {
    const std::vector<Job> all = jobs();
    REQUIRE(all.size() == 1);
    return all.front();
  }
  Output output() { return job().outputs.at(0); }
  std::string error() {
    return testing::message_of([&] { jobs(); });
  }

  TemporaryFolder folder;
  RenderOptions options;
  testing::RecordingReporter reporter;
};

inline Strings names(const Job& job) {
  return job.outputs | std::views::transform(&Output::name) | std::ranges::to<Strings>();
}

inline SolvedPackage solved(const std::string& name, const std::string& version, const spec::RunExports& exports = {}) {
  return {.record = {.name = name, .version = version, .build = "h0_0"}, .run_exports = exports};
}

}  // namespace pkgbuild::recipe::meta_testing
