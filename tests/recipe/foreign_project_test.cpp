#include "pkgbuild/recipe/python_project.hpp"
#include "pkgbuild/recipe/render.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "pkgbuild/recipe/wheel_settings.hpp"
#include "recipe/python/remote.hpp"
#include "recipe/python/torch_fit.hpp"
#include "recipe/shell_variables.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::recipe;
using namespace pkgbuild::testing;

namespace {

struct ForeignProject {
  Job job(const StringMap& files) {
    write_files(folder / "Fern Ops", files);
    return render(folder / "Fern Ops", options, reporter).at(0);
  }
  Output output(const StringMap& files) { return job(files).outputs.at(0); }

  TemporaryFolder folder;
  RenderOptions options = {.target_platform = "linux-64"};
  RecordingReporter reporter;
};

}  // namespace

TEST_CASE_METHOD(ForeignProject, "a name that cannot be guessed is left to the back end, in a nightly's name too") {
  options.run_python = [](const std::string&, const fs::path&) -> std::string { throw Failure("crashed"); };
  options.overrides.names = {{"*", "{name}-nightly"}};
  const Output guessed = output({{"setup.py", "# caf\xE9\nsetup(name=NAME)"}});
  CHECK(guessed.name == "fern-ops-nightly");
  CHECK(python::settle(guessed, Json::Object{{"name", "True_Name"}, {"version", "2"}}).name == "true-name-nightly");
}

TEST_CASE_METHOD(ForeignProject, "a bare setup.py gets the build tools that it imports, and maturin gets Rust") {
  const std::string setup = "import numpy\nfrom pkg_resources import x\nimport yaml\ntry:\n    import Cython\n";
  CHECK(output({{"setup.py", setup}, {"yaml.py", ""}}).step.pip_requirements ==
        Strings{"setuptools", "numpy", "setuptools<81"});
  CHECK(output({{"setup.py", "\uFEFFimport numpy\r\n"}}).step.pip_requirements == Strings{"setuptools", "numpy"});
  const Step step = output({{"pyproject.toml", "[build-system]\nrequires = ['maturin>=1']"}}).step;
  CHECK(step.pip_requirements == Strings{"maturin>=1"});
  CHECK(contains(specs_of(step.build), "rust_linux-64"));
}

TEST_CASE_METHOD(ForeignProject, "a setup.py's own variable for CUDA's architectures gets those of the build") {
  options.target = variant::select_target(variant::Backend::cuda, "12.8", "8.0;9.0+PTX", {});
  const std::string setup = "os.environ['FERN_CUDA_ARCHITECTURES']\nos.getenv('FERN_MODE')";
  const Environment given = output({{"setup.py", setup}}).step.environment;
  CHECK(given.at("FERN_CUDA_ARCHITECTURES") == "80;90");
  CHECK(!given.contains("FERN_MODE"));
  options.overrides.project_settings = {"environment.FERN_CUDA_ARCHITECTURES=86"};
  CHECK(output({{"setup.py", setup}}).step.environment.at("FERN_CUDA_ARCHITECTURES") == "86");
}

TEST_CASE_METHOD(ForeignProject, "TOML that its library would crash on is refused") {
  for (const std::string& text : Strings{"[=a]", "a = 1 é", join(Strings(100'000, "a"), ".") + " = 1"})
    CHECK_THROWS_AS(output({{"pyproject.toml", text}}), InputError);
}

TEST_CASE_METHOD(ForeignProject, "a project that is named in another tool's way is told ours") {
  const auto said = [&](const std::string& recipe) {
    try {
      render(recipe, options, reporter);
    } catch (const InputError& error) {
      return error.hint();
    }
    return std::string();
  };
  for (const char* recipe : {"fern", "fern=1.0", "fern@1.0", "fern[test]==1.0", " fern==1.0\r"})
    CHECK_THAT(said(recipe), ContainsSubstring("write fern==VERSION"));
  CHECK_THAT(said("https://example.org/fern-1.0.tar.gz"), ContainsSubstring("download the archive"));
  CHECK(said("recipes/fern=1").empty());
}

TEST_CASE_METHOD(ForeignProject, "a repeated --set adds to a list and replaces a single value") {
  options.overrides.project_settings = {"conda.host=nccl", R"(conda.host=["a"])", "manylinux=2_28", "manylinux=2_34"};
  const Output result = output({{"pyproject.toml", "[tool.pkgbuild]\nconda.host = ['own']"}});
  CHECK(specs_of(result.step.host) == Strings{"nccl", "a", "python 3.12.*", "pip"});
  CHECK(wheel_settings(result).manylinux == "2_34");
}

TEST_CASE_METHOD(ForeignProject, "cibuildwheel's tables, overrides and variables are merged in its order") {
  options.environment = {
      {"CIBW_TEST_REQUIRES", "a"}, {"CIBW_TEST_REQUIRES_LINUX", "'b >=1' c"}, {"CIBW_TEST_COMMAND_MACOS", "false"}};
  const StringMap files = {{"tests/test_a.py", ""}, {"pyproject.toml", R"toml(
[tool.cibuildwheel]
environment = "TOP=1"
test-command = "pytest {project}/tests"
before-build = "dnf install x"
manylinux-x86_64-image = "manylinux_2_34"
[tool.cibuildwheel.linux]
environment = { Z = "z", A = "${Z}a", PATH = "$PATH:/x", WHEN = "$(date)" }
repair-wheel-command = "auditwheel repair --exclude libmpi.so.40 --exclude libcudart.so.12 -w {dest_dir} {wheel}"
[[tool.cibuildwheel.overrides]]
select = "cp3{11,12}-*"
inherit.environment = "append"
environment = "LATE='x y'"
[[tool.cibuildwheel.overrides]]
select = "*-musllinux*"
environment = "MUSL=1"
)toml"}};
  const Output result = output(files);
  Environment variables = result.step.environment;
  std::erase_if(variables,
                [](const auto& each) { return !contains(words("TOP Z A PATH WHEN LATE MUSL"), each.first); });
  CHECK(variables == Environment{{"A", "za"}, {"LATE", "x y"}, {"Z", "z"}});
  const WheelSettings wheel = wheel_settings(result);
  CHECK(wheel.test_requires == Strings{"b >=1", "c"});
  CHECK(wheel.test_files == Strings{"tests", "pyproject.toml"});
  CHECK(wheel.test_command.ends_with("pytest ${PKGBUILD_TEST_FILES}/tests"));
  CHECK(wheel.exclude == Strings{"libmpi.so.40"});
  CHECK(wheel.manylinux == "2_34");
  CHECK_THAT(reporter.warnings.at(0), ContainsSubstring("environment.PATH, environment.WHEN, before-build"));

  options.overrides.project_settings = {"cibuildwheel=false"};
  CHECK(wheel_settings(output(files)).test_command.empty());
}

TEST_CASE_METHOD(ForeignProject, "a variable of the shell is named if the project reads it and does not get it") {
  const Job rendered = job({{"setup.py", "os.getenv('FERN_ARCHS'); os.environ['FERN_MODE']; os.environ['HOME']"}});
  const Environment shell = {{"FERN_ARCHS", "80"}, {"FERN_MODE", "a"},     {"HOME", "/h"},
                             {"EDITOR", "vi"},     {"CONDA_PREFIX", "/c"}, {"CFLAGS", "-I/c/include"}};
  CHECK(variables_left_out(rendered, shell, {{"FERN_MODE", "a"}}) ==
        Strings{"FERN_ARCHS is set in your shell, but does not reach the build; use -e FERN_ARCHS"});
}

TEST_CASE("a git requirement is read as pip reads it") {
  const auto project =
      python::parse_git_project("x @ git+ssh://git@host/a/b.git@feature/y#egg=x&subdirectory=py/").value();
  CHECK(project.git.url == "ssh://git@host/a/b.git");
  CHECK(project.git.revision == "feature/y");
  CHECK(project.subdirectory == "py");
  CHECK(python::remote_name("git+https://host/a/b.git@v1") == "b");
  CHECK(python::is_remote("causal-thing>=1.5,<2"));
  CHECK_FALSE(python::is_remote("misspelt-folder"));
  CHECK_THROWS_AS(python::parse_git_project("git+file:///a#subdirectory=../b"), InputError);
}

TEST_CASE("a torch that the project rules out is answered with the nearest that fits") {
  const StringMap fitting = {
      {"torch>=2.10", "2.10"}, {"torch (>=2.1, <2.6)", "2.5"}, {"torch==2.4.1", "2.4"}, {"torch==2.9.*", "2.9"}};
  for (const auto& [requirement, version] : fitting) {
    CHECK_THAT(message_of<Failure>([&] { python::require_fitting_torch("2.8", {requirement}); }),
               ContainsSubstring("--torch " + version + " would fit"));
  }
  CHECK_NOTHROW(python::require_fitting_torch("2.8", {"torch>=2.8.1", "torchvision<1", "torch<2; os_name=='nt'"}));
}

TEST_CASE_METHOD(ForeignProject,
                 "a top-level cache runs once for all outputs, which may load files of the repository") {
  write_files(folder.path(), {{".git/HEAD", ""}, {"python/about.toml", "version = '3.4'"}});
  const Job rendered = job({{"recipe.yaml", R"(
recipe: {name: all, version: '${{ load_from_file("python/about.toml").version }}'}
cache:
  build: {script: make}
  requirements: {host: ['zlib ${{ zlib_version }}']}
outputs:
  - package: {name: a}
  - if: linux
    then:
      package: {name: b}
)"}});
  REQUIRE(rendered.outputs.size() == 2);
  CHECK(rendered.outputs.back().version == "3.4");
  CHECK(specs_of(rendered.shared.value().host) == Strings{"zlib"});
  CHECK_THAT(reporter.warnings.at(0), ContainsSubstring("`zlib_version` is undefined"));
}

TEST_CASE_METHOD(ForeignProject, "a pin for another recipe is not taken for a misspelling") {
  job({{"meta.yaml",
        "package: {name: a, version: 1}\nrequirements: {host: [libcurl, mock]}\ntest: {}\n"
        "about: {summary: \"biotools {{ flavour | default('') }}\"}"},
       {"conda_build_config.yaml", "libcuml: [1]\ngtest: [1]\ngmock: [1]\nbamtools: [1]\nflavuor: [1]\n"}});
  REQUIRE(reporter.warnings.size() == 1);
  CHECK_THAT(reporter.warnings.front(), ContainsSubstring("did you mean `flavour`"));
}
