#pragma once

#include "pkgbuild/nightly/plan_file.hpp"

namespace pkgbuild::nightly {

/// `flavours` is a map, or a list of names such as [stable, nightly]. Without it there is one entry with no name.
std::vector<yaml::Entry> flavour_entries(const yaml::Node& node);

/// All but its settings.
Flavour read_flavour(const std::string& name, const yaml::Node& keys);

}  // namespace pkgbuild::nightly
