#include "channel/requirement.hpp"
#include "channel/upload_order.hpp"
#include "spec/wheel_metadata.hpp"
#include "support/testing.hpp"

namespace pkgbuild::channel {
namespace {

TEST_CASE("a package waits only for builds that it could be installed with") {
  const std::vector<spec::Record> records{
      {.name = "app", .version = "1", .build = "0", .subdir = "linux-64", .depends = {"lib * cuda*", "zlib"}},
      {.name = "lib", .version = "1", .build = "cpu_0", .subdir = "linux-64"},
      {.name = "lib", .version = "1", .build = "cuda_0", .subdir = "linux-64"},
      {.name = "lib", .version = "1", .build = "cuda_0", .subdir = "linux-aarch64"},
      {.name = "lib", .version = "1", .subdir = "wheels"}};
  CHECK(dependencies_among(records) == std::vector<Positions>{{2}, {}, {}, {}, {}});
}

TEST_CASE("waves follow the dependencies, and a cycle goes before what depends on it") {
  CHECK(in_waves({{1, 2}, {2}, {}, {}}) == std::vector<Positions>{{2, 3}, {1}, {0}});
  const auto waves = in_waves({{1, 2}, {2}, {1}});
  REQUIRE(waves.size() == 3);
  CHECK(waves.back() == Positions{0});
}

TEST_CASE("a Python requirement follows PEP 440") {
  const auto allows = [](const char* text, const char* version) { return Requirement::parse(text).allows(version); };
  CHECK(allows("a", "1.0"));
  CHECK(allows("a==1.0.dev1", "1.0.dev1+cu126"));
  CHECK_FALSE(allows("a==1.0+cu118", "1.0+cu126"));
  CHECK(allows("a[x,y] (>=1.0, <2) ; extra == 'z'", "1.5"));
  CHECK_FALSE(allows("a>=1.0,<2", "2.0"));
  CHECK_FALSE(allows("a>1.0", "1.0+cu126"));
  CHECK(allows("a==1.2.*", "1.2.3.dev4"));
  CHECK_FALSE(allows("a!=1.2.*", "1.2"));
  CHECK(allows("a~=1.4.2", "1.4.9"));
  CHECK_FALSE(allows("a~=1.4.2", "1.5"));
  CHECK(Requirement::parse("My_Lib @ https://example.org/a.whl ; os_name == 'posix'").name == "my-lib");
  CHECK_THROWS_AS(Requirement::parse("a 1.0"), InputError);
}

TEST_CASE("METADATA may have CRLF, folded lines and a body") {
  const auto metadata =
      spec::WheelMetadata::parse("Name: a\r\nLicense: one\r\n  two\r\nRequires-Dist: b\r\n\r\nName: body");
  CHECK(metadata.all("name") == Strings{"a"});
  CHECK(metadata.first("license") == "one\n  two");
  CHECK(metadata.first("description") == "Name: body");
}

}  // namespace
}  // namespace pkgbuild::channel
