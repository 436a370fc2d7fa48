#pragma once

#include "pkgbuild/recipe/output.hpp"

namespace pkgbuild::nightly {

/// Every list of requirements in the job: to build, to run, to test and to export.
std::vector<recipe::Requirements*> requirement_lists(recipe::Job& job);

std::string required_name(const recipe::Requirement& requirement);

}  // namespace pkgbuild::nightly
