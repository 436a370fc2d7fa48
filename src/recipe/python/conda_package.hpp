#pragma once

#include "project.hpp"

namespace pkgbuild::recipe::python {

/// The match specs in `list`, checked.
Requirements conda_requirements(const yaml::Node& list);

/// Fills in what only the project's conda package needs: run requirements, tests, licence and description.
void describe_conda_package(const Project& project, Output& output);

}  // namespace pkgbuild::recipe::python
