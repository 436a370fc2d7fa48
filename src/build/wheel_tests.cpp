#include "wheel_tests.hpp"

#include "pkgbuild/recipe/python_project.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "project_pip.hpp"
#include "resolve.hpp"
#include "tester/wheel.hpp"

namespace pkgbuild::build {
namespace {

using tester::Installation;

std::vector<fs::path> wheels_among(const std::vector<Artifact>& artifacts) {
  std::vector<fs::path> wheels;
  for (const Artifact& artifact : artifacts) {
    if (archive::package_format(artifact.file) == archive::Format::wheel && artifact.whole.empty())
      wheels.push_back(artifact.file);
  }
  return wheels;
}

/// The packager names a wheel's folder after it.
std::size_t output_index(const fs::path& wheel) {
  return std::stoul(wheel.parent_path().filename());
}

/// A wheel that does not link torch does not pin it, and would be tested with the newest.
Strings selected_torch(const recipe::Output& output) {
  if (!output.variant.contains("torch")) return {};
  Strings requirements = output.step.pip_requirements;
  std::erase_if(requirements, [](const std::string& text) { return spec::required_project(text) != "torch"; });
  return requirements;
}

/// With the Python that built the wheel and the selected torch, and none of the other packages that were there.
Installation installation_of(const BuildSpec& spec, const fs::path& wheel, const std::vector<fs::path>& siblings) {
  Installation installation{.wheel = wheel, .python = python_of(spec, output_index(wheel)), .siblings = siblings};
  installation.pip_requirements = selected_torch(spec.job.outputs.at(output_index(wheel)));
  if (!installation.python.in_image.empty()) return installation;
  env::Records built_with = installation.python.records;
  std::ranges::copy(records_of(spec.shared.host), std::back_inserter(built_with));
  const auto python = std::ranges::find(built_with, "python", &spec::Record::name);
  installation.conda_requirements = {
      python == built_with.end() ? "python" : fmt::format("python =={} {}", python->version, python->build)};
  return installation;
}

/// "3.13" or "3.13t".
Strings python_requirements(const std::string& release) {
  Strings specs = {fmt::format("python {}.*", trim(release, "t"))};
  if (release.ends_with('t')) specs.push_back("python_abi * *_cp" + replace_all(release, ".", ""));
  return specs;
}

}  // namespace

Strings test_wheels(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts) {
  Strings skipped;
  const std::vector<fs::path> wheels = wheels_among(artifacts);
  for (const fs::path& wheel : wheels) {
    const recipe::Output& output = spec.job.outputs.at(output_index(wheel));
    append(skipped, test_wheel(workspace, installation_of(spec, wheel, wheels), output, spec.network));
    for (const StringMap& other : recipe::python::also_served(output)) {
      workspace.log().info(fmt::format("  also testing with Python {} {}", other.at("python"), other.at("torch")));
      tester::test_wheel(workspace,
                         {.wheel = wheel,
                          .conda_requirements = python_requirements(other.at("python")),
                          .pip_requirements = words(other.at("torch")),
                          .siblings = wheels},
                         output, spec.network);
    }
  }
  return skipped;
}

ScriptRun launch_with_wheel(Workspace& workspace, const BuildSpec& spec, const std::vector<Artifact>& artifacts,
                            const Strings& conda_requirements) {
  const std::vector<fs::path> wheels = wheels_among(artifacts);
  Installation installation = installation_of(spec, wheels.back(), wheels);
  append(installation.conda_requirements, conda_requirements);
  return tester::launch_with_wheel(workspace, installation);
}

}  // namespace pkgbuild::build
