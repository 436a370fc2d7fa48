#include "pkgbuild/recipe/python_project.hpp"

#include <algorithm>

#include "pkgbuild/recipe/render.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::recipe;
using namespace pkgbuild::testing;

namespace {

const std::string named = "[project]\nname = \"My_Lib\"\n";
const std::string versioned = named + "version = \"1.10\"\n";

std::vector<Job> render_files(const StringMap& files, const RenderOptions& options = {}) {
  const TemporaryFolder folder;
  write_files(folder / "pro ject é", files);
  Reporter silent;
  return render(folder / "pro ject é", options, silent);
}

Output only_output(const StringMap& files, const RenderOptions& options = {}) {
  const std::vector<Job> jobs = render_files(files, options);
  REQUIRE(jobs.size() == 1);
  return jobs.front().outputs.front();
}

Strings specs(const Requirements& requirements) {
  Strings texts;
  for (const Requirement& requirement : requirements) texts.push_back(requirement.spec);
  return texts;
}

}  // namespace

TEST_CASE("a project is built for each Python and torch") {
  const auto jobs = render_files({{"pyproject.toml", "\xEF\xBB\xBF" + replace_all(versioned, "\n", "\r\n")}},
                                 {.variants = {{"python", {"3.10", "3.13t"}}, {"torch", {"2.4.1", "2.5"}}}});
  Strings builds;
  for (const Job& job : jobs) {
    const Output& output = job.outputs.front();
    CHECK(output.name + " " + output.version == "my-lib 1.10");
    builds.push_back(join(specs(output.step.host), ",") + "; " + join(output.step.pip_requirements, ","));
  }
  std::ranges::sort(builds);
  CHECK(builds == Strings{"python 3.10.*,pip; setuptools,torch==2.4.1,ninja",
                          "python 3.10.*,pip; setuptools,torch==2.5.*,ninja",
                          "python 3.13.*,python_abi * *_cp313t,pip; setuptools,torch==2.4.1,ninja",
                          "python 3.13.*,python_abi * *_cp313t,pip; setuptools,torch==2.5.*,ninja"});
}

TEST_CASE("abi3 and requires-python leave out the Pythons that need no build") {
  const std::string text = versioned + "requires-python = \">= 3.10.2\"\n[tool.pkgbuild]\nabi3 = true\n";
  Strings pythons;
  for (const Job& job :
       render_files({{"pyproject.toml", text}}, {.variants = {{"python", {"3.9", "3.12", "3.10", "3.13t"}}}})) {
    pythons.push_back(job.outputs.front().variant.at("python"));
  }
  CHECK(pythons == Strings{"3.10", "3.13t"});
}

TEST_CASE("without build isolation the back end's requirements are not installed") {
  const std::string text =
      versioned + "[build-system]\nrequires = [\"a\"]\n[tool.pkgbuild]\nbuild-requires = [\"b\"]\n";
  CHECK(only_output({{"pyproject.toml", text}}).step.pip_requirements == Strings{"b", "a"});
  CHECK(only_output({{"pyproject.toml", text + "build-isolation = false"}}).step.pip_requirements == Strings{"b"});
}

TEST_CASE("a version that is written somewhere is found without running anything") {
  const std::vector<StringMap> projects = {
      {{"setup.py", "setup(\n  ext_modules=[Extension(name='x', version='9')],\n  name='my-lib', version=\"2.0\")"}},
      {{"setup.py", "setup()"}, {"setup.cfg", "[options]\nname = x\n[metadata]\nname = my-lib\nversion = 2.0\n"}},
      {{"pyproject.toml", named + "[tool.setuptools.dynamic]\nversion = {attr = \"lib.__version__\"}"},
       {"src/lib/__init__.py", "__version__ = '2.0'"}},
      {{"pyproject.toml", named + "[tool.setuptools.dynamic]\nversion = {file = \"V\"}"}, {"V", "2.0\n"}},
      {{"pyproject.toml", named}, {"meson.build", "project('x', 'c', meson_version: '>=1', version : '2.0')"}}};
  for (const StringMap& files : projects) {
    CAPTURE(files.begin()->second);
    const Output output = only_output(files);
    CHECK(output.name + " " + output.version == "my-lib 2.0");
  }
}

TEST_CASE("the back end settles a dynamic version and conditional requirements, but not an overridden version") {
  const StringMap files = {
      {"pyproject.toml",
       named + R"x(dependencies = ["NumPy[x] (>=1.2, <3)", "nvidia-cublas", "a; os_name=='posix'"])x"}};
  const Json facts =
      Json::Object{{"version", "3.0+g1"}, {"requires", Strings{"numpy>=1.2,<3", "a"}}, {"torch", "2.4.1+cu121"}};
  const Output output = only_output(files);
  CHECK(output.version == python::dynamic_version);
  CHECK(specs(output.run) == Strings{"python", "numpy >=1.2,<3"});

  const Output settled = python::settle(output, facts);
  CHECK(settled.version == "3.0");
  CHECK(specs(settled.run) == Strings{"python", "numpy >=1.2,<3", "a", "pytorch ==2.4.1"});
  CHECK(python::settle(only_output(files, {.overrides = {.version = "4.dev1"}}), facts).version == "4.dev1");
}

TEST_CASE("a mistake in pyproject.toml is reported with its line") {
  const StringMap mistakes = {{versioned + "[tool.pkgbuild]\nbundel = []", "bundle"},
                              {versioned + "[tool.pkgbuild]\ncuda-runtime = \"static\"", "wheels, bundle or system"},
                              {versioned + "[tool.pkgbuild]\nstrip = ", "malformed TOML"},
                              {named + "\n\nversion = 1.10", "must be a string"}};
  for (const auto& [text, cause] : mistakes) {
    CHECK_THAT(message_of([&] { render_files({{"pyproject.toml", text}}); }),
               ContainsSubstring("pyproject.toml:5") && ContainsSubstring(cause));
  }
}
