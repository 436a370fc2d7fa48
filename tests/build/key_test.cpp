#include "build/key.hpp"

#include "base/reflect.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::build;

namespace {

recipe::Solution solution_with(const std::string& name) {
  const spec::Record record{.name = name, .version = "1", .build = "0", .url = "https://example.org/" + name};
  return {.build = {{.record = record}}};
}

BuildSpec example_spec(const std::string& version = "1.0") {
  BuildSpec spec{.pkgbuild = "program", .runner = "sandbox", .variables = {{"MODE", "digest"}}};
  spec.job.recipe_file = "/home/one/recipe/meta.yaml";
  spec.job.outputs = {{.name = "demo", .version = version, .build_string = "h1234567_0"}};
  spec.job.outputs.front().step.script = recipe::Script{.text = "caf\xE9"};
  spec.sources = {{"1 commit", "abc"}, {"1 tags", "v1"}, {"1 patch fix.diff", "one"}, {"2 files", "two"}};
  spec.outputs = {{.solution = solution_with("cmake")}};
  spec.outputs.front().metadata.record = {.name = "demo", .version = version};
  spec.timestamp = 1000;
  return spec;
}

using Edit = std::function<void(BuildSpec&)>;

BuildSpec edited(const Edit& edit) {
  BuildSpec spec = example_spec();
  edit(spec);
  return spec;
}

std::string cell_key(const BuildSpec& spec, const std::optional<std::string>& commit = std::nullopt) {
  return unstamped_key({&spec, 1}, commit).digest();
}

}  // namespace

TEST_CASE("a spec goes to JSON and back") {
  const Json json = Json::parse(encode(example_spec()).dump(), "the spec");
  CHECK(encode(decode<BuildSpec>(json)) == json);
  CHECK(result_key(decode<BuildSpec>(json)).fields() == result_key(example_spec()).fields());
}

TEST_CASE("every member of a spec is in the keys of its result and of its cell") {
  const std::map<std::string, Edit> edits{
      {"pkgbuild", [](BuildSpec& spec) { spec.pkgbuild = "newer"; }},
      {"platforms", [](BuildSpec& spec) { spec.platforms.host.subdir = "linux-aarch64"; }},
      {"runner", [](BuildSpec& spec) { spec.runner = "host"; }},
      {"glibc", [](BuildSpec& spec) { spec.glibc = "2.28"; }},
      {"image", [](BuildSpec& spec) { spec.image = "other"; }},
      {"image_digest", [](BuildSpec& spec) { spec.image_digest = "sha256:1"; }},
      {"toolkit", [](BuildSpec& spec) { spec.toolkit["cuda_nvcc.tar.xz"] = "1"; }},
      {"msvc", [](BuildSpec& spec) { spec.msvc = "digest"; }},
      {"network", [](BuildSpec& spec) { spec.network = true; }},
      {"variables", [](BuildSpec& spec) { spec.variables["MODE"] = "other"; }},
      {"job", [](BuildSpec& spec) { spec.job.outputs.front().step.script->text = "caf\xE8"; }},
      {"sources", [](BuildSpec& spec) { spec.sources["1 tags"] = "v2"; }},
      {"recipe_files", [](BuildSpec& spec) { spec.recipe_files.parts.push_back({.files = {"digest"}}); }},
      {"channels", [](BuildSpec& spec) { spec.channels = {"other"}; }},
      {"before_shared", [](BuildSpec& spec) { spec.before_shared = {solution_with("make")}; }},
      {"shared", [](BuildSpec& spec) { spec.shared = solution_with("make"); }},
      {"outputs", [](BuildSpec& spec) { spec.outputs.front().solution.build.front().record.sha256 = "1"; }},
      {"earlier_jobs", [](BuildSpec& spec) { spec.earlier_jobs = {"key"}; }},
      {"backend_requirements", [](BuildSpec& spec) { spec.backend_requirements = {"ninja"}; }},
      {"pip_packages", [](BuildSpec& spec) { spec.pip_packages = {{"ninja==1", "ninja-1.whl", "1"}}; }},
      {"late_packages", [](BuildSpec& spec) { spec.late_packages = {"nccl"}; }},
      {"plan_note", [](BuildSpec& spec) { spec.plan_note = "note"; }},
      {"packing", [](BuildSpec& spec) { spec.packing.wheel.strip = true; }},
      {"timestamp", [](BuildSpec& spec) { spec.timestamp = 2000; }}};
  for (const auto& [member, edit] : edits) {
    CAPTURE(member);
    CHECK(encode(edited(edit))[member] != encode(example_spec())[member]);
    CHECK(result_key(edited(edit)).digest() != result_key(example_spec()).digest());
    // A cell's key has those jobs themselves.
    if (member != "earlier_jobs") CHECK(cell_key(edited(edit)) != cell_key(example_spec()));
  }
}

TEST_CASE("a key is the same wherever the recipe lies") {
  const BuildSpec moved = edited([](BuildSpec& spec) {
    spec.job.recipe_file = "/srv/two/meta.yaml";
    spec.job.outputs.front().where = {.file = "/srv/two/meta.yaml", .line = 7};
  });
  CHECK(result_key(moved).fields() == result_key(example_spec()).fields());
}

TEST_CASE("a miss names the package that changed") {
  const BuildSpec newer =
      edited([](BuildSpec& spec) { spec.outputs.front().solution.build.front().record.version = "2"; });
  const Strings causes = cache::differences(result_key(example_spec()).fields(), result_key(newer).fields());
  REQUIRE(causes.size() == 1);
  CHECK_THAT(causes.front(), testing::ContainsSubstring("demo build package cmake"));
}

TEST_CASE("a cell's key leaves out the night's stamp, but not the release") {
  const BuildSpec monday = example_spec("1.1.dev20260302061000");
  const BuildSpec tuesday = example_spec("1.1.dev20260303061000");
  CHECK(result_key(monday).digest() != result_key(tuesday).digest());
  CHECK(cell_key(monday) == cell_key(tuesday));
  CHECK(cell_key(monday) != cell_key(example_spec("1.2.dev20260303061000")));
}

TEST_CASE("with paths, a cell's key leaves out its first source's history but not its patches or other sources") {
  const auto key_after = [](const std::string& part) {
    return cell_key(edited([&](BuildSpec& spec) { spec.sources.at(part) = "new"; }), "");
  };
  const std::string before = cell_key(example_spec(), "");
  CHECK(key_after("1 commit") == before);
  CHECK(key_after("1 tags") == before);
  CHECK(key_after("1 patch fix.diff") != before);
  CHECK(key_after("2 files") != before);
}

TEST_CASE("a verdict holds for one build and package, and for whether there was a GPU") {
  const auto key = [](const std::string& sha256, Gpu gpu, const std::string& build = "one") {
    return verdict_key(build, {{.file = "/anywhere/demo.conda", .sha256 = sha256}}, gpu).digest();
  };
  const std::set<std::string> keys{key("1", Gpu::not_asked_for), key("1", Gpu::absent), key("1", Gpu::present),
                                   key("2", Gpu::present), key("2", Gpu::present, "other")};
  CHECK(keys.size() == 5);
}
