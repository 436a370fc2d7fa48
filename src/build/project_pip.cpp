#include "project_pip.hpp"

#include "pkgbuild/recipe/python_project.hpp"
#include "resolve.hpp"
#include "wheel_version.hpp"

namespace pkgbuild::build {

workspace::Python python_of(const BuildSpec& spec, std::size_t output) {
  const recipe::Output& wanted = spec.job.outputs.at(output);
  return {.records = records_of(spec.outputs.at(output).solution.host),
          .in_image = wanted.settings["project"]["image_python"].string_or(""),
          .with_image_packages = recipe::python::shares_site_packages(wanted)};
}

workspace::Pip project_pip(Workspace& workspace, const BuildSpec& spec) {
  workspace::Python python = python_of(spec, 0);
  // What a back end imports must run here.
  if (workspace.is_cross()) python = {records_of(spec.outputs.front().solution.build), Workspace::Use::tools};
  if (workspace.uses_msvc()) python.machine = workspace::windows_machine;
  return {workspace, python, spec.job.outputs.front().name};
}

Strings pip_requirements(const BuildSpec& spec) {
  Strings requirements = spec.job.outputs.front().step.pip_requirements;
  const StringMap upstream = spec.job.outputs.front().settings["upstream"].string_map();
  for (std::string& text : requirements) text = with_upstream(text, upstream);
  append(requirements, spec.backend_requirements);
  return requirements;
}

}  // namespace pkgbuild::build
