#pragma once

#include "pkgbuild/yaml/node.hpp"

/// How an output's sections combine with those that it inherits.
namespace pkgbuild::recipe::v1 {

/// `base` with each key replaced that `own` says something about.
yaml::Node inherited(const yaml::Node& base, const yaml::Node& own);
/// The same, and again within each map that both have.
yaml::Node deeply_inherited(const yaml::Node& base, const yaml::Node& own);

yaml::Node joined(const yaml::Node& first, const yaml::Node& second);
yaml::Node without(const yaml::Node& map, std::string_view key);

}  // namespace pkgbuild::recipe::v1
