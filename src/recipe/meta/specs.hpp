#pragma once

#include "pkgbuild/base/text.hpp"

/// conda-build's ways with match specs.
namespace pkgbuild::recipe::meta {

/// "zlib 1.3" becomes "zlib 1.3.*"; any other form stays.
std::string with_wildcard(const std::string& spec);

/// As index.json has them: in one spelling, sorted, and without those that others imply, such as a bare name beside a
/// constraint or a range beside an exact pin.
Strings simplified(const Strings& written);

}  // namespace pkgbuild::recipe::meta
