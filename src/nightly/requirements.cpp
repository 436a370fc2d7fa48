#include "requirements.hpp"

#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::nightly {

std::vector<recipe::Requirements*> requirement_lists(recipe::Job& job) {
  std::vector<recipe::Requirements*> lists;
  if (job.shared) lists = {&job.shared->build, &job.shared->host};
  for (recipe::Output& output : job.outputs) {
    recipe::RunExports& exports = output.run_exports;
    lists.insert(lists.end(),
                 {&output.step.build, &output.step.host, &output.run, &exports.weak, &exports.strong, &exports.noarch});
    for (recipe::Test& test : output.tests) lists.insert(lists.end(), {&test.requirements, &test.build_requirements});
  }
  return lists;
}

std::string required_name(const recipe::Requirement& requirement) {
  return requirement.pin ? requirement.pin->name : spec::name_of(requirement.spec);
}

}  // namespace pkgbuild::nightly
