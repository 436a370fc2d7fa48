#include "pkgbuild/nightly/plan_file.hpp"

#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/nightly/selection.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::nightly;
using namespace pkgbuild::testing;

namespace {

/// In a folder with the recipes a and b.
PlanFile plan_of(const std::string& text) {
  const TemporaryFolder folder;
  write_files(folder.path(), {{"a/meta.yaml", "package: {name: a}"}, {"b/meta.yaml", "package: {name: b}"}});
  return parse_plan(text, folder / "night.yaml", {});
}

std::string ids_of(const std::string& text) {
  Strings ids;
  for (const Cell& cell : plan_of(text).cells) ids.push_back(cell.id);
  return join(ids, " ");
}

}  // namespace

TEST_CASE("a plan of only recipes has one plain cell for each") {
  const PlanFile plan = plan_of("recipes: [a, b/meta.yaml]");
  CHECK(plan.name == "night");
  CHECK(plan.output_folder == plan.folder() / "dist/night");
  CHECK_FALSE(plan.cell("a").target);
  CHECK(plan.cell("b").flavour.version == Flavour::Version::of_recipe);
  CHECK(ids_of("recipes: [.]") == "a b");
}

TEST_CASE("the cell of an sdist is named without its version") {
  const TemporaryFolder folder;
  write_file(folder / "my-lib-2.1rc1.tar.gz", "");
  CHECK(parse_plan("recipes: [my-lib-2.1rc1.tar.gz]", folder / "night.yaml", {}).cells.at(0).id == "my-lib");
}

TEST_CASE("cuda, rocm and cpu are one axis, and values keep their text") {
  CHECK(ids_of("recipes: [a]\nmatrix: {cuda: [cu126, 12.6, cpu], rocm: 5.2, cpu: true, python: [3.10, 3.9]}") ==
        "a-cuda12.6-py3.10 a-cuda12.6-py3.9 a-cpu-py3.10 a-cpu-py3.9 a-rocm5.2-py3.10 a-rocm5.2-py3.9");
}

TEST_CASE("architectures multiply only the toolkits that they are for") {
  const PlanFile plan = plan_of("recipes: [a]\nmatrix: {cuda: [12.6, cpu], arch: ['8.0', '8.0;9.0+PTX']}");
  REQUIRE(plan.cells.size() == 3);
  CHECK(plan.cell("a-cuda12.6-arch8.0_9.0_PTX").target->architectures == Strings{"sm_80", "sm_90", "compute_90"});
  CHECK(plan.cell("a-cuda12.6-arch8.0").settings.wheel.architectures_in_version);
  CHECK_FALSE(plan.cell("a-cpu").axes.contains("arch"));
}

TEST_CASE("exclude drops cells, and include changes those it matches or adds its own") {
  const PlanFile plan = plan_of(R"(
recipes: [a]
flavours: [stable, nightly]
env: {A: plan, B: plan}
matrix:
  cuda: [11.8, 12.6]
  python: [3.11, 3.12]
  exclude: [{cuda: 11.8, python: 3.12}]
exclude: [{flavour: stable, cuda: [11.8, 12.6], python: 3.11}]
include:
  - {cuda: 12.6, arch: "9.0", image: mine, env: {B: cell}, pip: {pre: true}}
  - {rocm: 5.2, flavour: nightly, timeout: 2h}
)");
  CHECK(picked_cells(plan.cells, {}) == words("a-stable-cuda12.6-py3.12 a-nightly-cuda11.8-py3.11 "
                                              "a-nightly-cuda12.6-py3.11 a-nightly-cuda12.6-py3.12 a-nightly-rocm5.2"));
  const Cell& changed = plan.cell("a-stable-cuda12.6-py3.12");
  CHECK(changed.settings.image == "mine");
  CHECK(changed.settings.variables == Environment{{"A", "plan"}, {"B", "cell"}});
  CHECK(changed.settings.wheel.pre);
  CHECK(changed.target->architectures == Strings{"sm_90"});
  CHECK(plan.cell("a-nightly-cuda11.8-py3.11").settings.image.empty());
  CHECK(plan.cell("a-nightly-rocm5.2").settings.time_limit == std::chrono::hours{2});
}

TEST_CASE("entries that each name a toolkit can be the whole matrix") {
  CHECK(ids_of("recipes: [a]\ninclude: [{cuda: 11.8, image: x}, {cpu: true}]") == "a-cuda11.8 a-cpu");
}

TEST_CASE("values that spell alike still get ids of their own") {
  const PlanFile plan = plan_of("recipes: [a]\nmatrix: {blas: ['x/y', 'x y', " + std::string(300, 'z') + "]}");
  REQUIRE(plan.cells.size() == 3);
  CHECK(plan.cells[0].id != plan.cells[1].id);
  CHECK(plan.cells[2].id.size() <= 80);
}

TEST_CASE("the plan's retention does not reach releases") {
  const PlanFile plan = plan_of(R"(
recipes: [a]
publish: {to: ./channel, keep: 7}
flavours:
  stable:
  nightly: {name: "{name}-nightly", publish: {label: dev}}
)");
  CHECK(plan.cell("a-stable").settings.publish.keep == 0);
  CHECK(plan.cell("a-nightly").settings.publish.keep == 7);
  CHECK(plan.cell("a-nightly").settings.publish.label == "dev");
  CHECK(package_name(plan.cell("a-nightly").flavour, "liba") == "liba-nightly");
  CHECK(plan.destinations.size() == 1);
}

TEST_CASE("each mistake is reported with its line") {
  const std::vector<std::pair<std::string, std::string>> mistakes = {
      {"shedule: '1 2 * * *'", "'schedule'"},
      {"schedule: daily", "1 field"},
      {"matrix: {cuda: [12.6, 99.9]}", "99.9"},
      {"matrix: {cuda: 11.8, arch: '12.0'}", "120"},
      {"matrix: {arch: '8.0'}", "needs 'cuda'"},
      {"matrix: {pyhton: 3.12}", "'python'"},
      {"matrix: {python: []}", "no values"},
      {"matrix: {image: [x, y]}", "cannot be an axis"},
      {"include: [{cuda: 12.6, imgae: x}]", "'image'"},
      {"include: [{recipe: c, image: x}]", "no such recipe"},
      {"exclude: [{python: 2.7}]", "matches no cell"},
      {"formats: [rpm]", "tar.bz2, conda, wheel"},
      {"timeout: 90", "no time limit"},
      {"memory: 16", "16GiB"},
      {"env: {'A B': x}", "variable"},
      {"waive: [nonsense]", "nonsense"},
      {"publish: {keep: 0}", "from 1"},
      {"publish: {if_exists: force}", "skip, replace"},
      {"checks: [{name: ../up, run: x}]", "cannot be a name"},
      {"checks: [{name: bench}]", "run"},
      {"flavours: {nightly: {name: 'A B'}}", "package name"},
      {"flavours: {nightly: {version: tag}}", "newest-tag"},
      {"source: {git: ./missing}", "does not exist"},
      {"slurm: {options: [-p, x]}", "long option"},
  };
  for (const auto& [line, wanted] : mistakes) {
    CAPTURE(line);
    CHECK_THAT(message_of([&] { plan_of("recipes: [a]\n\n" + line); }),
               ContainsSubstring("night.yaml:3") && ContainsSubstring(wanted));
  }
  CHECK_THAT(message_of([] { plan_of("recipes:\n- a\n- missing"); }), ContainsSubstring("night.yaml:3"));
  CHECK_THAT(message_of([] { plan_of("recipes:\n- a\n- ./a"); }), ContainsSubstring("a second recipe"));
}

TEST_CASE("a matrix past the limit is refused before it is expanded") {
  std::string text = "recipes: [a]\nmatrix:\n";
  for (int axis = 0; axis < 70; ++axis) text += fmt::format("  k{}: [0, 1]\n", axis);
  CHECK_THAT(message_of([&] { plan_of(text); }), ContainsSubstring("more than 10000 cells"));
}

TEST_CASE("cells are picked by id, pattern, word or conditions") {
  const PlanFile plan = plan_of("recipes: [a, b]\nmatrix: {cuda: [12.6, cpu], python: [3.1, 3.12]}");
  CHECK(picked_cells(plan.cells, {"a-cpu-py3.1"}) == Strings{"a-cpu-py3.1"});
  CHECK(picked_cells(plan.cells, {"b-cpu*"}) == words("b-cpu-py3.1 b-cpu-py3.12"));
  CHECK(picked_cells(plan.cells, {"cuda=12.6,python=3.1", "cpu,recipe=a,py3.12"}) ==
        words("a-cuda12.6-py3.1 b-cuda12.6-py3.1 a-cpu-py3.12"));
  CHECK_THAT(message_of([&] { picked_cells(plan.cells, {"cuda=11.8"}); }), ContainsSubstring("no cell matches"));
}

TEST_CASE("the schema names the settings that plans take") {
  const Json schema = Json::load(data_folder() / "share/plan.schema.json");
  Strings named = schema["definitions"]["setting_name"]["enum"].strings();
  Strings taken = setting_keys();
  std::ranges::sort(named);
  std::ranges::sort(taken);
  CHECK(named == taken);
  CHECK(schema["definitions"]["settings"]["properties"].object().size() == taken.size());
}
