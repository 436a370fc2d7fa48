#pragma once

#include "pkgbuild/base/clock.hpp"

namespace pkgbuild::nightly {

/// The version that a tag such as "v1.2.0" or "saxpy-1.2rc1" names, in PEP 440's normal form.
std::optional<std::string> version_of_tag(std::string_view tag);

/// Of the `tags` that match the shell pattern, the one that names the highest version. A pre-release counts only if
/// there is no release.
std::optional<std::string> newest_tag(const Strings& tags, std::string_view pattern);

/// "X.Y.Z.devYYYYMMDDhhmmss", where X.Y.Z is one patch above the highest of `releases`, and no lower than that of any
/// of the `earlier` nightlies. It sorts above them all under conda's rules and PEP 440, which a commit hash would not
/// ensure. Nor would counting up a pre-release: conda puts 1.3rc2.dev2 below 1.3.dev1.
std::string nightly_version(const Strings& releases, const Strings& earlier, UnixTime stamp);

/// Matches the versions that `nightly_version` makes, also with a wheel's local part.
bool is_nightly_version(std::string_view version);
/// The same for every night's version between two releases. Any other version stays as it is.
std::string without_stamp(const std::string& version);

}  // namespace pkgbuild::nightly
