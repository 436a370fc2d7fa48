#include "pkgbuild/nightly/versions.hpp"

#include <random>

#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/version.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::nightly;

TEST_CASE("a tag names a version after any prefix") {
  CHECK(version_of_tag("v1.2.0") == "1.2.0");
  CHECK(version_of_tag("3.10") == "3.10");
  CHECK(version_of_tag("lib-2d-v1.2-RC1") == "1.2rc1");
  CHECK(version_of_tag("release/2026.03") == "2026.3");
  for (const char* tag : {"latest", "backup-20260301", "v1.2-broken", "ciflow/123"}) CHECK_FALSE(version_of_tag(tag));
}

TEST_CASE("the newest tag is the highest release, whatever the order of the names") {
  const Strings tags = {"v1.9.0", "v1.10.0", "v2.0.0rc1", "docs-v7.0", "latest"};
  CHECK(newest_tag(tags, "v*") == "v1.10.0");
  CHECK(newest_tag(tags, "v2*") == "v2.0.0rc1");
  CHECK_FALSE(newest_tag(tags, "x*"));
}

TEST_CASE("a nightly is one patch above the highest release, with the stamp") {
  const UnixTime stamp = parse_time("2026-03-01T06:10:00Z").value();
  CHECK(nightly_version({"1.2", "1.10.3", "1.4rc1"}, {}, stamp) == "1.10.4.dev20260301061000");
  CHECK(nightly_version({"2!1.0"}, {}, stamp) == "2!1.0.1.dev20260301061000");
  CHECK(nightly_version({"master"}, {}, stamp) == "0.0.1.dev20260301061000");
  CHECK(without_stamp("1.10.4.dev20260301061000") == "1.10.4.dev0");
  CHECK(is_nightly_version("1.10.4.dev20260301061000+cu126"));
  CHECK_FALSE(is_nightly_version("1.10.4.dev3"));
}

TEST_CASE("tonight's version sorts highest for conda and for pip, as tags come and go") {
  std::mt19937 random(11);
  const Strings endings = {"", "", ".0", ".1.4", "rc1", "a2", ".post1", ".dev1"};
  for (int history = 0; history < 20; ++history) {
    Strings releases;
    Strings nightlies;
    UnixTime stamp = 1'798'761'590;
    for (int night = 0; night < 12; ++night) {
      if (random() % 3 == 0)
        releases.push_back(fmt::format("{}.{}{}", random() % 3, random() % 12, endings[random() % 8]));
      if (random() % 5 == 0 && !releases.empty()) releases.pop_back();
      stamp += static_cast<UnixTime>(1 + (random() % 2 == 0 ? 0 : random() % 200'000));
      const std::string tonight = nightly_version(releases, nightlies, stamp);
      Strings others = releases;
      append(others, nightlies);
      for (const std::string& other : others) {
        CAPTURE(tonight, other);
        REQUIRE(std::is_gt(spec::compare_versions(tonight, other)));
        REQUIRE(std::is_gt(spec::compare_python_versions(tonight, other)));
      }
      nightlies.push_back(tonight);
    }
  }
}
