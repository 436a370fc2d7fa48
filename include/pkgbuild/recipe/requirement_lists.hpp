#pragma once

#include "pkgbuild/recipe/output.hpp"

namespace pkgbuild::recipe {

/// The steps that run before the job's outputs, in their order.
std::vector<Step*> shared_steps(Job& job);
std::vector<const Step*> shared_steps(const Job& job);

/// The lists of requirements that shape the package.
std::vector<Requirements*> declared_lists(Output& output);
/// Those and its tests' lists, for a change that applies to all.
std::vector<Requirements*> requirement_lists(Output& output);
/// Those of all its outputs and shared steps.
std::vector<Requirements*> requirement_lists(Job& job);
/// The same without the constraints, which bring no package into an environment.
std::vector<Requirements*> installed_lists(Job& job);

/// The name of the package that is asked for.
std::string required_name(const Requirement& requirement);
Strings names_of(const Requirements& requirements);
Strings specs_of(const Requirements& requirements);

}  // namespace pkgbuild::recipe
