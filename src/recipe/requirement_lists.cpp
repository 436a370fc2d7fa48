#include "pkgbuild/recipe/requirement_lists.hpp"

#include <algorithm>
#include <ranges>

#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe {
namespace {

auto steps_before_outputs(auto& job) {
  std::vector<decltype(&*job.shared)> steps;
  for (auto& step : job.before_shared) steps.push_back(&step);
  if (job.shared) steps.push_back(&*job.shared);
  return steps;
}

}  // namespace

std::vector<Step*> shared_steps(Job& job) {
  return steps_before_outputs(job);
}

std::vector<const Step*> shared_steps(const Job& job) {
  return steps_before_outputs(job);
}

std::vector<Requirements*> declared_lists(Output& output) {
  RunExports& exports = output.run_exports;
  return {&output.step.build,
          &output.step.host,
          &output.run,
          &output.run_constrained,
          &exports.weak,
          &exports.strong,
          &exports.noarch,
          &exports.weak_constrains,
          &exports.strong_constrains};
}

std::vector<Requirements*> requirement_lists(Output& output) {
  std::vector<Requirements*> lists = declared_lists(output);
  for (Test& test : output.tests) lists.insert(lists.end(), {&test.requirements, &test.build_requirements});
  return lists;
}

std::vector<Requirements*> requirement_lists(Job& job) {
  std::vector<Requirements*> lists;
  for (Step* step : shared_steps(job)) lists.insert(lists.end(), {&step->build, &step->host});
  for (Output& output : job.outputs) std::ranges::copy(requirement_lists(output), std::back_inserter(lists));
  return lists;
}

std::vector<Requirements*> installed_lists(Job& job) {
  std::vector<Requirements*> lists = requirement_lists(job);
  for (Output& output : job.outputs) {
    RunExports& exports = output.run_exports;
    for (Requirements* list : {&output.run_constrained, &exports.weak_constrains, &exports.strong_constrains}) {
      std::erase(lists, list);
    }
  }
  return lists;
}

std::string required_name(const Requirement& requirement) {
  const bool pins_one = requirement.pin && requirement.pin->kind != Pin::Kind::environment;
  return pins_one ? requirement.pin->name : spec::name_of(requirement.spec);
}

Strings names_of(const Requirements& requirements) {
  return requirements | std::views::transform(required_name) | std::ranges::to<Strings>();
}

Strings specs_of(const Requirements& requirements) {
  return requirements | std::views::transform(&Requirement::spec) | std::ranges::to<Strings>();
}

}  // namespace pkgbuild::recipe
