#include "pkgbuild/recipe/stored_tests.hpp"

#include "v1/fixture.hpp"

using namespace pkgbuild;
using namespace pkgbuild::recipe;
using namespace pkgbuild::testing;

namespace {

struct Stored : RecipeYaml {
  Stored() { write_files(folder.path(), {{"data/a.txt", "a"}, {"work/tests/b.py", "b"}, {"work/tests/b.pyc", ""}}); }

  Strings store(Format format, const std::vector<Test>& tests) const {
    return store_tests({.format = format, .recipe_file = folder / "recipe.yaml"}, "x", tests, folder / "work", info);
  }
  /// As they are read from a package that a peer built.
  [[nodiscard]] std::vector<StoredTest> load_as_the_peer_has_them() const {
    remove_tree(info / "pkgbuild");
    return load_tests(info);
  }

  TemporaryFolder root;
  fs::path info = root / "info";
};

}  // namespace

TEST_CASE_METHOD(Stored, "a test that needs a GPU survives the package, and is hidden from conda-build") {
  store(Format::meta_yaml, {{.requirements = {{.spec = "pytest"}},
                             .imports = {"x"},
                             .scripts = {{.text = "everywhere"}},
                             .recipe_files = {"a.txt"},
                             .source_files = {"tests"}},
                            {.scripts = {{.text = "kernel"}}, .needs_gpu = true}});
  CHECK(list_files(info / "test") ==
        Strings{"data/a.txt", "run_test.py", "run_test.sh", "test_time_dependencies.json", "tests/b.py"});
  const auto ours = load_tests(info);
  REQUIRE(ours.size() == 2);
  CHECK(ours[1].test.needs_gpu);
  CHECK(ours[1].test.scripts.at(0).text == "kernel");
  CHECK(ours[1].folder == info / "test");

  const auto theirs = load_as_the_peer_has_them();
  REQUIRE(theirs.size() == 1);
  CHECK(theirs[0].test.scripts.at(1).text == "everywhere\n");
  CHECK(contains(specs_of(theirs[0].test.requirements), "pytest"));
}

TEST_CASE_METHOD(Stored, "source_files that match nothing fail the build") {
  CHECK_THAT(message_of<Failure>([&] { store(Format::meta_yaml, {{.source_files = {"gone"}}}); }),
             ContainsSubstring("'gone'"));
}

TEST_CASE_METHOD(Stored, "recipe.yaml's tests go to tests.yaml, and their files to the payload") {
  const auto output = only(R"(
tests:
  - package_contents: {bin: [x]}
  - python: {imports: [x], python_version: ["3.11", "3.12.*"]}
  - script: [cat data/a.txt]
    files: {recipe: [data/]}
  - perl: {uses: [X]}
  - downstream: y
)");
  CHECK(store(Format::recipe_yaml, output.tests) == Strings{"etc/conda/test-files/x/1/data/a.txt"});
  CHECK(load_tests(info).at(0).test.contents->exists.at("bin") == Strings{"x"});

  const auto theirs = load_as_the_peer_has_them();
  REQUIRE(theirs.size() == 5);
  CHECK(specs_of(theirs[0].test.requirements) == Strings{"pip", "python 3.11.*"});
  CHECK(theirs[2].test.scripts.at(0).folder == "$PREFIX/etc/conda/test-files/x/1");
  CHECK(theirs[3].test.scripts.at(0).interpreter == "perl");
  CHECK(theirs[4].test.downstream == "y");
}

TEST_CASE_METHOD(Stored, "tests in a later format are refused") {
  write_file(info / "pkgbuild/tests.json", R"({"version": 2})");
  CHECK_THAT(message_of([&] { load_tests(info); }), ContainsSubstring("update pkgbuild"));
}

TEST_CASE("a package's contents are checked by kind") {
  const Strings paths = {"bin/x", "include/x/x.h", "lib/libx.so.1", "lib/python3.12/site-packages/x/y.py"};
  ContentsTest test{.exists = {{"bin", {"x"}}, {"include", {"x/*.h"}}, {"lib", {"x"}}, {"site_packages", {"x.y"}}},
                    .strict = true};
  CHECK(check_contents(test, paths).empty());
  test.exists["lib"] = {"z"};
  test.not_exists["files"] = {"*.h"};
  CHECK(check_contents(test, paths) == Strings{"no file matches lib/{,lib}z.so{,.*}",
                                               "include/x/x.h is in the package, though '*.h' must not be",
                                               "lib/libx.so.1 is not among the files listed"});
}
