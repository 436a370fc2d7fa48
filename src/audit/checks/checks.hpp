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

// Each adds its findings to the report. `examine` fills in their `check` and `waived`.
void check_corrupt(const Subject& subject, Report& report);
void check_architectures(const Subject& subject, Report& report);
void check_toolkit(const Subject& subject, Report& report);
void check_runtime(const Subject& subject, Report& report);
void check_driver_library(const Subject& subject, Report& report);
void check_needed_library(const Subject& subject, Report& report);
void check_glibc(const Subject& subject, Report& report);
void check_rpath(const Subject& subject, Report& report);
void check_string_abi(const Subject& subject, Report& report);
void check_framework_pin(const Subject& subject, Report& report);

struct Check {
  std::string_view name;
  void (*run)(const Subject&, Report&);
};

inline constexpr std::array all_checks = {
    Check{"corrupt", check_corrupt},
    Check{"architectures", check_architectures},
    Check{"toolkit", check_toolkit},
    Check{"runtime", check_runtime},
    Check{"driver-library", check_driver_library},
    Check{"needed-library", check_needed_library},
    Check{"glibc", check_glibc},
    Check{"rpath", check_rpath},
    Check{"string-abi", check_string_abi},
    Check{"framework-pin", check_framework_pin},
};

/// This one is about a whole job, so `require_no_device_sources` makes it.
inline constexpr std::string_view device_code_check = "device-code";

}  // namespace pkgbuild::audit
