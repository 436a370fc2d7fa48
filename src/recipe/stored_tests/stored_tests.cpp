#include "../v1/tests.hpp"
#include "dialects.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/globset.hpp"

namespace pkgbuild::recipe {
namespace {

constexpr std::string_view exact_file = "pkgbuild/tests.json";
constexpr std::string_view rattler_build_file = "tests/tests.yaml";
constexpr std::string_view conda_build_folder = "test";

/// Returns the copies' paths below `root`.
Strings copy_covered(const fs::path& from, const Strings& patterns, const fs::path& root, const fs::path& folder) {
  Strings copies;
  if (patterns.empty()) return copies;
  for (const auto& path : list_files(from)) {
    if (!globset_covers(patterns, path)) continue;
    copy_entry(from / path, root / folder / path);
    copies.push_back((folder / path).string());
  }
  return copies;
}

/// Puts each test's files in the payload, at the place where rattler-build has them, and starts its scripts there.
Strings add_test_files(std::vector<Test>& tests, std::string_view package, const fs::path& recipe, const fs::path& work,
                       const fs::path& root) {
  std::set<std::string> added;
  std::vector<Test> earlier;
  for (auto& test : tests) {
    const auto folder = fmt::format("etc/conda/test-files/{}/{}", package, v1::tests_to_json(earlier).array().size());
    auto copies = copy_covered(recipe, test.recipe_files, root, folder);
    append(copies, copy_covered(work, test.source_files, root, folder));
    for (auto& script : test.scripts) {
      if (!copies.empty()) script.folder = "$PREFIX/" + folder;
    }
    added.insert(copies.begin(), copies.end());
    earlier.push_back(test);
  }
  return {added.begin(), added.end()};
}

std::vector<Test> read_any_dialect(const fs::path& info) {
  if (fs::exists(info / exact_file)) return read_exact_tests(info / exact_file);
  if (fs::exists(info / rattler_build_file)) return v1::read_tests(yaml::load(info / rattler_build_file), {});
  return read_conda_build_tests(info / conda_build_folder);
}

}  // namespace

Strings store_tests(const Job& job, std::string_view package, const std::vector<Test>& tests, const fs::path& work,
                    const fs::path& info) {
  const auto recipe = job.recipe_file.parent_path();
  auto stored = tests;
  Strings added;
  if (job.format == Format::recipe_yaml) {
    added = add_test_files(stored, package, recipe, work, info.parent_path());
    write_file(info / rattler_build_file, yaml::dump(yaml::from_json(v1::tests_to_json(stored))));
  } else {
    write_conda_build_tests(tests, recipe, work, info / conda_build_folder);
  }
  if (!stored.empty()) write_exact_tests(stored, info / exact_file);
  return added;
}

std::vector<StoredTest> load_tests(const fs::path& info) {
  std::vector<StoredTest> stored;
  for (auto& test : read_any_dialect(info))
    stored.push_back({.test = std::move(test), .folder = info / conda_build_folder});
  return stored;
}

}  // namespace pkgbuild::recipe
