// A search path into `stubs` loads the link stub wherever that folder exists, and every CUDA call then fails.
#include "checks.hpp"

namespace pkgbuild::audit {

void check_rpath(const Subject& subject, Report& report) {
  for (const Binary& binary : subject.inventory.binaries) {
    for (const std::string& folder : binary.search_path) {
      if (!contains(split(folder, '/'), "stubs")) continue;
      report.findings.push_back({.file = binary.path, .wanted = "no search path into link stubs", .found = folder});
    }
  }
}

}  // namespace pkgbuild::audit
