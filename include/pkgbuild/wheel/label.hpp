#pragma once

#include "pkgbuild/wheel/unpacked.hpp"

/// A wheel's version and requirements, as they follow from what it was built for.
namespace pkgbuild::wheel {

/// What a local version names. Each part may be empty.
struct Label {
  /// Such as "cu126", "2.4.1" and {"sm_80", "compute_90"}, which give "+cu126.torch2.4.1.sm80.compute90".
  std::string toolkit;
  std::string torch;
  Strings architectures;
};

/// `version` in normal form, with the label at the start of its local part. The rest of that part, such as a commit,
/// stays; a toolkit or torch that it named gives way to the label's.
std::string with_label(std::string_view version, const Label& label);

/// Adds a Requires-Dist field unless it is there. The project's own requirements stay, and apply as well.
void add_requirement(Unpacked& unpacked, const std::string& requirement);

}  // namespace pkgbuild::wheel
