#pragma once

#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::channel {

/// Equal for builds that succeed one another: the same package, platform and format, for the same Python, GPU and
/// framework. In doubt it differs, since that only makes pruning keep more.
std::string variant_key(const spec::Record& record);

}  // namespace pkgbuild::channel
