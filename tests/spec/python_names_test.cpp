#include <catch2/catch_test_macros.hpp>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/wheel_name.hpp"

using namespace pkgbuild;
using namespace pkgbuild::spec;

TEST_CASE("every spelling of a Python version has one normal form") {
  const StringMap normal = {{" v1.010 ", "1.10"},
                            {"0!1.0", "1.0"},
                            {"2!1.0-RC.1", "2!1.0rc1"},
                            {"1.0alpha", "1.0a0"},
                            {"1.0.preview2", "1.0rc2"},
                            {"1.0-3", "1.0.post3"},
                            {"1.0_rev", "1.0.post0"},
                            {"1.0b2-r4dev", "1.0b2.post4.dev0"},
                            {"1.0+CU126_sm-080.007", "1.0+cu126.sm.80.7"},
                            {"1.dev202603010610000000000000", "1.dev202603010610000000000000"}};
  for (const auto& [spelling, expected] : normal) CHECK(normalize_python_version(spelling) == expected);
}

TEST_CASE("a text that is no Python version is refused") {
  for (const char* text : {"", "v", "1.", "1..0", "1!", "1.0+", "1.0+a..b", "1.0x", "1.0.dev1.post1", "1.0+é", "a1"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_python_version(text), InputError);
  }
}

TEST_CASE("Python versions sort as PEP 440 says") {
  const Strings ascending = words(
      "0.9 1.0.dev9 1.0.dev10 1.0a1.dev1 1.0a1 1.0a1.post1 1.0b1 1.0rc1 1.0 1.0+cu118 1.0+cu126 1.0+cu126.1 1.0+2 "
      "1.0+10 1.0.post1.dev1 1.0.post1 1.0.1 1.10 1!0.1");
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j) {
      CAPTURE(ascending[i], ascending[j]);
      CHECK(std::is_lt(compare_python_versions(ascending[i], ascending[j])) == (i < j));
    }
  }
  CHECK(std::is_eq(compare_python_versions("1.0", "1.0.0")));
}

TEST_CASE("a public version keeps its dev part") {
  CHECK(public_version("1.0.dev1+cu126") == "1.0.dev1");
}

TEST_CASE("a wheel's name is parsed and written back in normal form") {
  const WheelName name =
      parse_wheel_name("My.Lib-1.0+CU126-2-cp39-abi3-manylinux2014_x86_64.manylinux_2_17_x86_64.whl");
  CHECK(name.file_name() == "my_lib-1.0+cu126-2-cp39-abi3-manylinux2014_x86_64.manylinux_2_17_x86_64.whl");
  CHECK(name.tags() == Strings{"cp39-abi3-manylinux2014_x86_64", "cp39-abi3-manylinux_2_17_x86_64"});
  CHECK(parse_wheel_name("a-1-py3-none-any.whl").build.empty());
  CHECK(normalize_project_name("My_Lib.-core") == "my-lib-core");
}

TEST_CASE("a name that installers would not take for a wheel's is refused") {
  for (const char* text : {"a-1-py3-none-any.zip", "a-1-py3-any.whl", "a-x-py3-none-any.whl", "a-1-b-py3-none-any.whl",
                           "a-1--none-any.whl", "a/b-1-py3-none-any.whl"}) {
    CAPTURE(text);
    CHECK_FALSE(try_parse_wheel_name(text));
  }
}
