#include "recipe.hpp"

namespace pkgbuild::recipe::meta_testing {
namespace {

const std::string split_recipe = R"(package: {name: kit-split, version: "2.0"}
requirements:
  build:
    - {{ compiler('cxx') }}
outputs:
  - name: kit
    script: install.py
    requirements:
      host:
        - python
        - {{ pin_subpackage('libkit', exact=True) }}
      run:
        - python
        - {{ pin_subpackage('libkit', exact=True) }}
  - name: libkit
    files: [lib]
    build:
      run_exports:
        - {{ pin_subpackage('libkit', max_pin='x.x') }}
    requirements:
      build:
        - {{ compiler('cxx') }}
      run_constrained:
        - {{ pin_subpackage('kit', exact=True) }}
)";
const StringMap split_files = {
    {"build.sh", "make"}, {"install.py", ""}, {"conda_build_config.yaml", "python: [3.11, 3.12]"}};

TEST_CASE("meta.yaml: outputs of all Pythons share one build, each after what it needs") {
  const Job job = Recipe(split_recipe, split_files).job();
  CHECK(names(job) == Strings{"libkit", "kit", "kit"});
  CHECK(job.shared->script->text == "make");
  CHECK(job.outputs[0].rules.files->include == Strings{"lib"});
  CHECK(job.outputs[0].rules.files->installed_too);
  CHECK(job.outputs[1].step.script->interpreter == "python");
  CHECK(job.outputs[2].build_string == "py312_0");
}

TEST_CASE("meta.yaml: an exact pin follows the hash that the solve gave its sibling") {
  const Job job = Recipe(split_recipe, split_files).job();
  const Solution compiled{.build = {solved("gxx_linux-64", "13", {.strong = {"__glibc >=2.17"}})}};
  const std::vector made = {finalize(job, job.outputs[0], {}, compiled, {})};
  const std::string pin = "libkit 2.0 " + made[0].record.build;
  CHECK(made[0].record.build != job.outputs[0].build_string);
  CHECK(made[0].run_exports.weak == Strings{"libkit >=2.0,<2.1.0a0"});
  CHECK(host_specs(job, job.outputs[2].step, {}, made) == Strings{"python 3.12.*", pin});
  const Metadata kit = finalize(job, job.outputs[2], {}, {.host = {solved("python", "3.12.4")}}, made);
  CHECK(kit.record.depends == Strings{pin, "python >=3.12,<3.13.0a0"});
}

TEST_CASE("meta.yaml: an output that two top-level builds make is marked the second time") {
  const auto jobs =
      Recipe(split_recipe,
             {{"build.sh", "make $python "}, {"install.py", ""}, {"conda_build_config.yaml", "python: [3.11, 3.12]"}})
          .jobs();
  REQUIRE(jobs.size() == 2);
  CHECK_FALSE(jobs[0].outputs[0].repeated);
  CHECK(jobs[1].outputs[0].repeated);
  CHECK_FALSE(jobs[1].outputs[1].repeated);
}

TEST_CASE("meta.yaml: overrides reach the pins between outputs") {
  Recipe recipe(split_recipe, split_files);
  recipe.options.overrides = {.names = {{"*", "{name}-nightly"}}, .version = "2.1.dev5", .build_number = 3};
  const Job job = recipe.job();
  CHECK(job.outputs[1].name == "kit-nightly");
  CHECK(job.outputs[1].build_string == "py311_3");
  CHECK(specs_of(job.outputs[1].run).at(1) == "libkit-nightly 2.1.dev5 " + job.outputs[0].build_string);
}

TEST_CASE("meta.yaml: the top level is a package if it requires an output") {
  const std::string outputs = "outputs:\n{% for part in ['a', 'b'] %}\n  - name: demo-{{ part }}\n{% endfor %}\n";
  CHECK(names(Recipe(header + outputs).job()) == Strings{"demo-a", "demo-b"});
  CHECK(names(Recipe(header + "requirements:\n  run: [demo-a]\n" + outputs).job()) ==
        Strings{"demo-a", "demo-b", "demo"});
}

TEST_CASE("meta.yaml: the output of the top level's name takes the shared files only if it is packed first") {
  const auto takes_files = [](const std::string& other) {
    return Recipe(header + "build: {script: make}\noutputs:\n  - name: demo\n  - name: " + other)
        .output()
        .rules.files.has_value();
  };
  CHECK(takes_files("zoo"));
  CHECK_FALSE(takes_files("ant"));
}

TEST_CASE("meta.yaml: outputs that need each other to build are named") {
  Recipe recipe(header + "outputs:\n  - {name: a, requirements: [b]}\n  - {name: b, requirements: [a]}\n");
  CHECK_THAT(recipe.error(), ContainsSubstring("need each other to build: a, b"));
}

TEST_CASE("meta.yaml: a sibling that is only pinned to run is no variant key") {
  Recipe recipe(header +
                    "outputs:\n  - name: liba\n  - name: b\n    target: linux-aarch64\n    requirements:\n      run:\n"
                    "        - {{ pin_subpackage('liba') }}\n",
                {{"conda_build_config.yaml", "liba: [1, 2]"}});
  const Job job = recipe.job();
  CHECK(names(job) == Strings{"liba", "b"});
  CHECK(job.outputs[1].build_string == "0");
  CHECK(job.outputs[1].subdir == "linux-aarch64");
}

TEST_CASE("meta.yaml: a noarch package is built once, with the newest Python") {
  const Output output =
      Recipe(header + "build:\n  noarch: python\nrequirements:\n  host:\n    - python\n  run:\n    - python\n",
             {{"conda_build_config.yaml", "python: [3.9, 3.13, 3.10]"}})
          .output();
  CHECK(output.subdir == "noarch");
  CHECK(output.build_string == "py_0");
  CHECK(specs_of(output.step.host) == Strings{"python 3.13.*"});
}

TEST_CASE("meta.yaml: a target wins over variant files, and shows in the build string") {
  Recipe recipe(header + R"(build:
  script: make {{ environ['CU_VERSION'] if cuda else 'plain' }}
requirements:
  build:
    - {{ compiler('cuda') }}
)",
                {{"conda_build_config.yaml", "cuda_compiler_version: [None, 11.8]\ncuda: [False]"}});
  recipe.options.target = variant::select_target(variant::Backend::cuda, "12.6", "", {});
  const Output gpu = recipe.output();
  CHECK(gpu.build_string.starts_with("cuda126_h"));
  CHECK(gpu.step.script->text == "make cu126\n");
  CHECK(specs_of(gpu.step.build).at(0) == "cuda-nvcc_linux-64 12.6.*");
  recipe.options.target = variant::select_target(variant::Backend::cuda, "12.6", "9.0", {});
  CHECK(recipe.output().build_string != gpu.build_string);

  for (const auto& [backend, version] : {std::pair{variant::Backend::cpu, ""}, {variant::Backend::cuda, "11.8"}}) {
    recipe.options.target = variant::select_target(backend, version, "", {});
    CHECK_THAT(join(specs_of(recipe.output().step.build), " "),
               !ContainsSubstring("nvcc") && !ContainsSubstring("None"));
  }
}

}  // namespace
}  // namespace pkgbuild::recipe::meta_testing
