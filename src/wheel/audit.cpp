#include "pkgbuild/wheel/audit.hpp"

#include "pkgbuild/base/files.hpp"

namespace pkgbuild::wheel {

audit::BuildVerdict audit_wheel(const Unpacked& unpacked, audit::BuildSubject subject, Reporter& reporter) {
  subject.package_name = unpacked.name().file_name();
  subject.root = unpacked.root;
  subject.depends = unpacked.metadata.values("Requires-Dist");
  subject.wheel = true;
  audit::BuildVerdict verdict = audit::audit_build(subject, reporter);
  write_file(unpacked.root / unpacked.dist_info / "pkgbuild/audit.json", verdict.report.dump(2) + "\n");
  return verdict;
}

}  // namespace pkgbuild::wheel
