#pragma once

#include "pkgbuild/recipe/requirement_lists.hpp"

namespace pkgbuild::recipe {

/// Pointers to a job's shared steps, and then to those of its outputs.
auto all_steps(auto& job) {
  auto steps = shared_steps(job);
  for (auto& output : job.outputs) steps.push_back(&output.step);
  return steps;
}

}  // namespace pkgbuild::recipe
