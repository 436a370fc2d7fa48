#pragma once

#include "pkgbuild/audit/build_audit.hpp"
#include "pkgbuild/wheel/unpacked.hpp"

namespace pkgbuild::wheel {

/// Audits a saved wheel, which supplies the name, root and requirements of `subject`, and stores the report in its
/// dist-info folder.
audit::BuildVerdict audit_wheel(const Unpacked& unpacked, audit::BuildSubject subject, Reporter& reporter);

}  // namespace pkgbuild::wheel
