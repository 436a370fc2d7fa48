#include "checks.hpp"

namespace pkgbuild::audit {

void check_corrupt(const Subject& subject, Report& report) {
  for (const auto& [path, cause] : subject.inventory.corrupt) {
    report.findings.push_back({.file = path, .wanted = "a whole binary", .found = "one that is " + cause});
  }
}

}  // namespace pkgbuild::audit
