#pragma once

#include "draft.hpp"

namespace pkgbuild::recipe::v1 {

/// Reads a draft's sections. The result has no build string, and its pins of siblings are not resolved.
Output read_output(const Draft& draft);

/// The step of the draft's staging output.
std::vector<Step> read_stages(const Draft& draft);

}  // namespace pkgbuild::recipe::v1
