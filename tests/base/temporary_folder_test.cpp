#include "support/testing.hpp"

namespace pkgbuild::testing {

TEST_CASE("a named temporary folder has one path, unless that is in use or was left behind") {
  const TemporaryFolder parent;
  const fs::path usual = TemporaryFolder(parent.path(), "job").path();
  {
    const TemporaryFolder first(parent.path(), "job");
    CHECK(first.path() == usual);
    CHECK(TemporaryFolder(parent.path(), "job").path() != usual);
    CHECK(fs::is_directory(usual));
  }
  write_file(usual / "left", "");
  CHECK(TemporaryFolder(parent.path(), "job").path() != usual);
  CHECK_FALSE(fs::exists(usual));
  CHECK(TemporaryFolder(parent.path(), "job").path() == usual);
}

}  // namespace pkgbuild::testing
