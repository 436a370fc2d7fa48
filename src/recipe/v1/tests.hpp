#pragma once

#include "script.hpp"

namespace pkgbuild::recipe::v1 {

/// An evaluated `tests` list, from a recipe or from a package's info/tests/tests.yaml. A Python test gives one Test for
/// each of its Python versions.
std::vector<Test> read_tests(const yaml::Node& list, const ScriptFolder& folder);

/// The list for tests.yaml. Tests of the contents and tests that need a GPU are left out.
Json tests_to_json(const std::vector<Test>& tests);

}  // namespace pkgbuild::recipe::v1
