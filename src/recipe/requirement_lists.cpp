#include "requirement_lists.hpp"

#include <algorithm>

#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe {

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

Strings names_of(const Requirements& requirements) {
  Strings names;
  for (const Requirement& requirement : requirements) names.push_back(spec::name_of(requirement.spec));
  return names;
}

bool agree(const variant::Variant& left, const variant::Variant& right) {
  return std::ranges::all_of(left, [&](const auto& entry) {
    const auto other = right.find(entry.first);
    return other == right.end() || other->second == entry.second;
  });
}

}  // namespace pkgbuild::recipe
