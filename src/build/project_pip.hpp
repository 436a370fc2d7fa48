#pragma once

#include "spec.hpp"

namespace pkgbuild::build {

/// The Python with which the output is built.
workspace::Python python_of(const BuildSpec& spec, std::size_t output);
/// The pip of a Python project's build, and what it is to install.
workspace::Pip project_pip(Workspace& workspace, const BuildSpec& spec);
Strings pip_requirements(const BuildSpec& spec);

}  // namespace pkgbuild::build
