#pragma once

#include "pkgbuild/nightly/records.hpp"
#include "pkgbuild/nightly/settings.hpp"
#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::nightly {

/// `root` is the plan's output folder.
Package package_of(const build::Artifact& artifact, const fs::path& root);
bool is_wheel(const Package& package);
/// As a destination would list it.
spec::Record record_of(const Package& package);
const std::vector<Destination>& destinations_for(const Package& package, const Publishing& publish);
std::vector<Destination> all_destinations(const Publishing& publish);

}  // namespace pkgbuild::nightly
