#include "fixture.hpp"
#include "pkgbuild/spec/record.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;
using recipe::specs_of;

namespace {

Strings hashed_keys(const recipe::Output& output) {
  Strings keys;
  for (const auto& entry : output.hashed.object()) keys.push_back(entry.first);
  return keys;
}

Strings job_contents(const std::vector<recipe::Job>& jobs) {
  Strings contents;
  for (const auto& job : jobs) {
    Strings names;
    for (const auto& output : job.outputs) names.push_back(output.name);
    contents.push_back(join(names, " "));
  }
  return contents;
}

const std::string staged = R"(
recipe: {version: 2.0}
build: {number: 3}
outputs:
  - staging: {name: all}
    requirements: {host: [zlib]}
    build: {script: make}
  - package: {name: lib}
    inherit: all
)";

}  // namespace

TEST_CASE_METHOD(RecipeYaml, "build strings are rattler-build's") {
  CHECK(only("").build_string == "hb0f4dca_0");
  CHECK(only("build: {noarch: generic}").build_string == "h4616a5c_0");
  variants("python: ['3.12']");
  CHECK(only("build: {noarch: python}\nrequirements: {host: [python]}").build_string == "pyh4616a5c_0");
  CHECK(only("requirements: {host: [python]}").build_string == "py312h738df08_0");
}

TEST_CASE_METHOD(RecipeYaml, "only keys that are read vary, and enter the hash with their types") {
  variants("unused: [a, b]\nmpi: [true, false]\nopen-mpi: [4, 5]\nquoted: ['7']");
  const auto all =
      outputs(package + "requirements:\n  host:\n    - if: mpi\n      then: open-mpi\n  run: ['a ${{ quoted }}.*']");
  REQUIRE(all.size() == 3);
  CHECK(all[0].hashed.dump() == R"({"mpi":true,"open_mpi":4,"quoted":"7","target_platform":"linux-64"})");
  CHECK(specs_of(all[1].step.host) == Strings{"open-mpi 5.*"});
  CHECK(hashed_keys(all[2]) == Strings{"mpi", "quoted", "target_platform"});
}

TEST_CASE_METHOD(RecipeYaml, "use_keys, ignore_keys and virtual requirements change the hash") {
  variants("a: [1]\nb: [1, 2]");
  const auto output =
      only("build: {variant: {use_keys: [a], ignore_keys: [b]}}\nrequirements: {host: [b], run: [__cuda >=12]}");
  CHECK(hashed_keys(output) == Strings{"__cuda", "a", "target_platform"});
}

TEST_CASE_METHOD(RecipeYaml, "conda_build_config.yaml has selectors and zipped keys") {
  variants("c_compiler_version:\n- 12\n- 13\n- 19  # [win]\nz: [a, b]\nzip_keys: [[c_compiler_version, z]]",
           "conda_build_config.yaml");
  const auto all = outputs(package + "build: {skip: [z == 'a']}\nrequirements:\n  build:\n  - ${{ compiler('c') }}");
  REQUIRE(all.size() == 1);
  CHECK(specs_of(all[0].step.build) == Strings{"gcc_linux-64 13.*"});
  CHECK(all[0].hashed["c_compiler_version"] == "13");
}

TEST_CASE_METHOD(RecipeYaml, "an exact pin takes the sibling of the same variant, or the likest if that is skipped") {
  variants("v: [a, b]");
  const auto all = outputs(R"(
recipe: {version: 1.2.3}
outputs:
  - package: {name: user}
    requirements:
      run:
        - ${{ pin_subpackage('each', exact=True) }}
        - ${{ pin_subpackage('once', upper_bound='x.x') }}
  - package: {name: each}
    build: {string: "${{ v }}"}
  - package: {name: once}
    build: {skip: v == 'b'}
)");
  REQUIRE(all.size() == 5);
  CHECK(specs_of(all[1].run) == Strings{"each ==1.2.3 a", "once >=1.2.3,<1.3.0a0"});
  CHECK(specs_of(all[4].run) == Strings{"each ==1.2.3 b", "once >=1.2.3,<1.3.0a0"});
  CHECK(all[4].hashed["each"] == "1.2.3 b");
}

TEST_CASE_METHOD(RecipeYaml, "outputs that need each other are named") {
  const auto message = message_of([&] {
    jobs(
        "recipe: {version: 1}\noutputs:\n- {package: {name: a}, requirements: {host: [b]}}\n- {package: {name: b}, "
        "requirements: {build: [a]}}");
  });
  CHECK_THAT(message, ContainsSubstring("a -> b -> a"));
}

TEST_CASE_METHOD(RecipeYaml, "a staging output runs once for each of its own variants") {
  variants("zlib: [1.2, 1.3]\npython: ['3.11', '3.12']");
  const auto all = jobs(
      staged + "  - {package: {name: py}, inherit: {from: all, run_exports: false}, requirements: {host: [python]}}");
  CHECK(job_contents(all) == Strings{"lib py py", "lib py py"});
  CHECK(specs_of(all[1].shared->host) == Strings{"zlib 1.3.*"});
  CHECK(all[0].outputs[0].build_number == 3);
  CHECK_FALSE(all[0].outputs[1].step.inherits_run_exports);
}

TEST_CASE_METHOD(RecipeYaml, "an heir of a package merges its build and about, and varies with its keys") {
  variants("zlib: [1.2, 1.3]");
  const auto all = jobs(R"(
recipe: {version: 1}
outputs:
  - {package: {name: heir}, inherit: base, build: {python: {entry_points: ["a = a:b"]}}, about: {summary: own}}
  - package: {name: base}
    build: {number: 4, script: make, python: {skip_pyc_compilation: [x]}}
    requirements: {host: [zlib], run: [perl]}
    about: {summary: other, license: MIT}
)");
  REQUIRE(job_contents(all) == Strings{"heir", "base", "heir", "base"});
  const auto& heir = all[2].outputs[0];
  CHECK(specs_of(all[2].shared->host) == Strings{"zlib 1.3.*"});
  CHECK(heir.build_number == 4);
  CHECK(heir.rules.skip_compile_pyc == Strings{"x"});
  CHECK(heir.rules.entry_points == Strings{"a = a:b"});
  CHECK(heir.about == Json(StringMap{{"license", "MIT"}, {"summary", "own"}}));
  CHECK_FALSE(heir.step.script);
  CHECK(heir.run.empty());
}

TEST_CASE_METHOD(RecipeYaml, "an heir of a skipped package is skipped") {
  CHECK(jobs("recipe: {version: 1}\noutputs: [{package: {name: a}, build: {skip: linux}}, {package: {name: b}, "
             "inherit: a}]")
            .empty());
}

TEST_CASE_METHOD(RecipeYaml, "a wrong inherit is named") {
  const auto error_of = [&](const std::string& outputs) {
    return message_of([&] { jobs("recipe: {version: 1}\noutputs: [" + outputs + "]"); });
  };
  CHECK_THAT(error_of("{package: {name: a}, inherit: b}, {package: {name: b}, inherit: a}"),
             ContainsSubstring("b -> a -> b"));
  CHECK_THAT(error_of("{staging: {name: s}, inherit: a}, {package: {name: a}, inherit: s}"),
             ContainsSubstring("cannot inherit from the package 'a'"));
  CHECK_THAT(error_of("{package: {name: a}, inherit: c}"), ContainsSubstring("no output 'c'"));
}

TEST_CASE_METHOD(RecipeYaml, "a staging output runs again only to break a cycle between jobs") {
  const std::string last = "  - {package: {name: last}, inherit: all, requirements: {host: [middle]}}\n";
  CHECK(job_contents(jobs(staged + "  - {package: {name: middle}}\n" + last)) == Strings{"lib last", "middle"});
  CHECK(job_contents(jobs(staged + "  - {package: {name: middle}, requirements: {host: [lib]}}\n" + last)) ==
        Strings{"lib", "middle", "last"});
}

TEST_CASE_METHOD(RecipeYaml, "an overridden version and name reach pins in other jobs") {
  options.overrides = {.names = {{"*", "{name}-nightly"}}, .version = "3.0.dev1", .build_number = 9};
  const auto all = outputs(
      staged +
      "  - package: {name: other}\n    requirements:\n      run:\n        - ${{ pin_subpackage('lib', exact=True) }}");
  CHECK(all[0].build_string.ends_with("_9"));
  CHECK(specs_of(all[1].run) == Strings{"lib-nightly ==3.0.dev1 " + all[0].build_string});
}

TEST_CASE_METHOD(RecipeYaml, "without a platform, the variant files' or this machine's applies") {
  options.target_platform.clear();
  CHECK(only("").subdir == spec::native_subdir());
  variants("target_platform: [osx-arm64]");
  CHECK(specs_of(only("requirements: {run: [{if: osx, then: a}]}").run) == Strings{"a"});
}
