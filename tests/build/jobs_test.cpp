#include "pkgbuild/build/build.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {

TEST_CASE("compile jobs are budgeted by memory") {
  const Resources crowded{.cores = 96, .memory = std::uint64_t{16} << 30U};
  CHECK(build::compile_jobs(crowded, true) == 4);
  CHECK(build::compile_jobs(crowded, false) == 16);
  CHECK(build::compile_jobs({.cores = 2, .memory = crowded.memory}, true) == 2);
  CHECK(build::compile_jobs({.cores = 8, .memory = 1000}, true) == 1);
}

}  // namespace pkgbuild::testing
