#pragma once

#include <array>

#include "../build_folders.hpp"
#include "../claims.hpp"

namespace pkgbuild::audit {

/// What the checks look at.
struct Subject {
  const Claims& claims;
  const Inventory& inventory;
  const Catalog& catalog;
  /// Null outside a build.
  BuildFolders* build = nullptr;
};

// Every check, in the order of the report: its name, and its function in a file of this folder. The function adds its
// findings to the report, and `examine` fills in their `check` and `waived`.
// clang-format off
#define PKGBUILD_CHECKS(ROW) \
  ROW("corrupt", check_corrupt) \
  ROW("architectures", check_architectures) \
  ROW("toolkit", check_toolkit) \
  ROW("runtime", check_runtime) \
  ROW("driver-library", check_driver_library) \
  ROW("needed-library", check_needed_library) \
  ROW("glibc", check_glibc) \
  ROW("rpath", check_rpath) \
  ROW("string-abi", check_string_abi) \
  ROW("framework-pin", check_framework_pin)
// clang-format on

#define PKGBUILD_DECLARE_CHECK(name, run) void run(const Subject& subject, Report& report);
PKGBUILD_CHECKS(PKGBUILD_DECLARE_CHECK)

struct Check {
  std::string_view name;
  void (*run)(const Subject&, Report&);
};

#define PKGBUILD_LIST_CHECK(name, run) Check{name, run},
inline constexpr std::array all_checks = {PKGBUILD_CHECKS(PKGBUILD_LIST_CHECK)};

/// This one is about a whole job, so `require_no_device_sources` makes it.
inline constexpr std::string_view device_code_check = "device-code";

}  // namespace pkgbuild::audit
