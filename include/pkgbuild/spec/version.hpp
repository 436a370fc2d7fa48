#pragma once

#include <compare>
#include <string_view>

namespace pkgbuild::spec {

bool is_version(std::string_view text);
/// conda's order. Throws InputError for a text that is no version.
std::weak_ordering compare_versions(std::string_view left, std::string_view right);
/// Whether `version` satisfies a constraint such as ">=1.2,<2" or "1.2.*".
bool version_matches(std::string_view constraint, std::string_view version);

}  // namespace pkgbuild::spec
