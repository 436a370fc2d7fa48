#pragma once

#include "pkgbuild/recipe/render.hpp"

/// The front end for Python projects. A project is a job with one output, whose host environment has Python and whose
/// script runs the project's PEP 517 back end.
namespace pkgbuild::recipe::python {

/// Whether `path` is a pyproject.toml or setup.py, a folder with one of them, or named like an sdist.
bool is_project(const fs::path& path);

std::vector<Job> render(const fs::path& path, const RenderOptions& options, Reporter& reporter);

}  // namespace pkgbuild::recipe::python
