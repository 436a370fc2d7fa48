#pragma once

#include <compare>

#include "pkgbuild/channel/destination.hpp"

namespace pkgbuild::channel {

/// Whether `names` is empty or has the package's name, in any spelling that its kind allows.
bool has_name(const spec::Record& record, const Strings& names);

/// For two files of one kind: by version, in conda's or PEP 440's order, and then by build number.
std::weak_ordering compare_builds(const spec::Record& left, const spec::Record& right);

/// The name of the package that a dependency of `dependent` asks for.
std::string dependency_name(const spec::Record& dependent, std::string_view dependency);

/// `record` with the checksums and size of `other`.
spec::Record with_checksums(spec::Record record, const spec::Record& other);

}  // namespace pkgbuild::channel
