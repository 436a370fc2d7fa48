#include "recipe/snapshot.hpp"

#include "support/testing.hpp"

using namespace pkgbuild;

namespace {

Strings named_by(const std::string& script) {
  const TemporaryFolder root;
  testing::write_files(root.path(), {{"recipe/meta.yaml", ""},
                                     {"recipe/unused.txt", ""},
                                     {"recipe/helper.sh", "cp $RECIPE_DIR/../common/b.sh ."},
                                     {"common/a.sh", ""},
                                     {"common/b.sh", ""}});
  recipe::Job job{.recipe_file = root / "recipe/meta.yaml", .outputs = {{}}};
  job.outputs.front().step.script = recipe::Script{.text = script};
  Strings named = recipe::named_files(job);
  std::erase(named, "meta.yaml");
  return named;
}

}  // namespace

TEST_CASE("a script names files through RECIPE_DIR in each of the shell's spellings") {
  for (const char* script : {". $RECIPE_DIR/../common/a.sh", R"(. "${RECIPE_DIR}/../common/a.sh"; make)",
                             R"(cat "$RECIPE_DIR"/../common/a.sh|sh)", "cat ${{ RECIPE_DIR }}/../common/a.sh"}) {
    CAPTURE(script);
    CHECK(named_by(script) == Strings{"../common/a.sh"});
  }
}

TEST_CASE("a variable in a named path stands for every file that it could be") {
  CHECK(named_by(". $RECIPE_DIR/../common/${PKG_NAME}.sh") == Strings{"../common/a.sh", "../common/b.sh"});
}

TEST_CASE("what a named script names is named too") {
  CHECK(named_by("bash $RECIPE_DIR/helper.sh") == Strings{"../common/b.sh", "helper.sh"});
}
