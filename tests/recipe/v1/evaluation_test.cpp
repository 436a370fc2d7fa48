#include "fixture.hpp"
#include "pkgbuild/base/regex.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;
using recipe::specs_of;

TEST_CASE_METHOD(RecipeYaml, "context values keep their text, and their types where they have one") {
  const auto output = outputs(R"(
context:
  version: 3.10
  number: 4
  padded: 007
  tag: v${{ version | replace(".", "_") }}
  major: ${{ (version | split("."))[0] | int }}
package: {name: X, version: "${{ version }}"}
build:
  number: ${{ number + major }}
  string: ${{ tag }}_${{ padded }}_${{ build_number }}
)")
                          .at(0);
  CHECK(output.name == "x");
  CHECK(output.version == "3.10");
  CHECK(output.build_string == "v3_10_007_7");
}

TEST_CASE_METHOD(RecipeYaml, "conditions nest, and an expression that gives nothing leaves its list") {
  const std::string sections = R"(
requirements:
  run:
    - if: unix
      then:
        - a
        - if: osx and arm64
          then: b
          else: c
      else: d
    - ${{ "e" if win }}
)";
  CHECK(specs_of(only(sections).run) == Strings{"a", "c"});
  options.target_platform = "osx-arm64";
  CHECK(specs_of(only(sections).run) == Strings{"a", "b"});
  options.target_platform = "win-64";
  CHECK(specs_of(only(sections).run) == Strings{"d", "e"});
}

TEST_CASE("match specs are spelled as rattler-build spells them") {
  const StringMap spellings = {{"a>=1, <2", "a >=1,<2"},
                               {"a=1.2", "a 1.2.*"},
                               {"a==1.2", "a ==1.2"},
                               {"a=1.2=h0_0", "a ==1.2 h0_0"},
                               {"a 1.2*", "a 1.2.*"},
                               {"a * *_mkl", "a * *_mkl"},
                               {"a=*=mpi*", "a * mpi*"},
                               {"a >= 1.*", "a >=1"},
                               {"a !=1.2.*", "a !=1.2.*"},
                               {"c::a 1|2.*", "c::a ==1|2.*"},
                               {"a 1.* [build=x*]", "a 1.* x*"},
                               {"a[version='>=1,<2']", "a >=1,<2"},
                               {"a[md5=0]", "a[md5=0]"},
                               {"a >=2023.03.0", "a >=2023.3.0"},
                               {"a", "a"}};
  for (const auto& [written, expected] : spellings) CHECK(recipe::v1::canonical_spec(written) == expected);
}

TEST_CASE_METHOD(RecipeYaml, "a script is commands, a file of the recipe, or build.sh") {
  write_files(folder.path(), {{"build.sh", "default\r\n"}, {"other.py", "print()"}, {"short.sh", "short"}});
  CHECK(only("").step.script->text == "default\n");
  CHECK(only("build: {script: other.py}").step.script->interpreter == "python");
  CHECK(only("build: {script: short}").step.script->text == "short");
  CHECK(only("build: {script: [a, b]}").step.script->text == "a\nb");
  const auto step = only("build: {script: {env: {A: b}, secrets: [S]}}").step;
  CHECK(step.script->text == "default\n");
  CHECK(step.environment.at("A") == "b");
  CHECK(step.secret_variables == Strings{"S"});
  CHECK_FALSE(only("build: {script: [{if: win, then: a}]}").step.script);
  CHECK_THAT(error("build: {script: {file: gone.sh}}"), ContainsSubstring("gone.sh does not exist"));
}

TEST_CASE_METHOD(RecipeYaml, "a script keeps the build's variables and the shell's braces") {
  CHECK(only("build:\n  script: ${{ PYTHON }} ${{ 1 + 1 }} ${#list[@]}").step.script->text ==
        "${{ PYTHON }} 2 ${#list[@]}");
}

TEST_CASE_METHOD(RecipeYaml, "env reads the caller's variables") {
  options.environment = {{"SET", "5"}};
  CHECK(only("build:\n  number: ${{ env.get('SET') | int + env.get('UNSET', default=2) }}").build_number == 7);
  CHECK_THAT(error("build:\n  number: ${{ env.get('UNSET') }}"), ContainsSubstring("UNSET is not set"));
}

TEST_CASE_METHOD(RecipeYaml, "load_from_file reads data beside the recipe") {
  write_file(folder / "pyproject.toml", "[project]\nname = 'from-toml'\n");
  CHECK(only("about:\n  summary: ${{ load_from_file('pyproject.toml').project.name }}").about["summary"] ==
        "from-toml");
}

TEST_CASE_METHOD(RecipeYaml, "faults are reported at their line") {
  CHECK_THAT(error("requirements:\n  run:\n    - a ${{ verison }}"),
             ContainsSubstring("recipe.yaml:4") && ContainsSubstring("verison"));
  CHECK_THAT(error("requirements:\n  run:\n    - ${{ unset }}"),
             ContainsSubstring("recipe.yaml:4") && ContainsSubstring("unset"));
  CHECK_THAT(error("build:\n  script: |\n    a\n    ${{ 1 + }}\n"), ContainsSubstring("recipe.yaml:5"));
  CHECK_THAT(error("build:\n  noarch: pyhton"),
             ContainsSubstring("recipe.yaml:3") && ContainsSubstring("python or generic"));
  CHECK_THAT(error("build: {}\nbuild: {}"), ContainsSubstring("recipe.yaml:3"));
  CHECK_THAT(error("requirements:\n  run:\n    - ${{ pin_compatible('a', max_pin='x') }}"),
             ContainsSubstring("upper_bound"));
}

TEST_CASE_METHOD(RecipeYaml, "an unknown key or name gets one warning, even in a branch that is not taken") {
  variants("a: [1, 2]");
  outputs(package +
          "tests:\n  - if: win and a\n    then: {python: {improts: [x]}}\n  - if: linxu\n    then: {script: x}\n");
  REQUIRE(reporter.warnings.size() == 2);
  CHECK_THAT(reporter.warnings[0], ContainsSubstring("recipe.yaml:4") && ContainsSubstring("imports"));
  CHECK_THAT(reporter.warnings[1], ContainsSubstring("recipe.yaml:5") && ContainsSubstring("`linux`"));
}

TEST_CASE_METHOD(RecipeYaml, "a key that is not implemented is refused") {
  CHECK_THAT(error("source: {url: a, attestation: {}}"), ContainsSubstring("does not implement 'attestation'"));
  CHECK_THAT(error("build: {dynamic_linking: {overdepending_behavior: error}}"), ContainsSubstring("recipe.yaml:2"));
}

TEST_CASE_METHOD(RecipeYaml, "a mistyped variant key gets a warning") {
  variants("pyhton: ['3.12']");
  only("requirements: {host: [python]}");
  CHECK_THAT(reporter.warnings.at(0), ContainsSubstring("variants.yaml:1") && ContainsSubstring("`python`"));
}

TEST_CASE_METHOD(RecipeYaml, "a skip that compares an undefined variable does not skip") {
  CHECK(outputs(package + "build: {skip: [\"labels != 'default'\"]}").size() == 1);
  CHECK_THAT(reporter.warnings.at(0), ContainsSubstring("`labels` is undefined"));
}

TEST_CASE_METHOD(RecipeYaml, "a dollar in a replacement is itself unless it names a group") {
  const auto output = only("build: {post_process: [{files: [a], regex: (x), replacement: '$(A) $$B ${1} $'}]}");
  const auto& step = output.rules.replacements.at(0);
  CHECK(Regex(step.regex).replace("x", step.replacement) == "$(A) $B x $");
}
