#pragma once

#include "document.hpp"

namespace pkgbuild::recipe::meta {

/// What a recipe says of one package, once it has inherited from the top level as conda-build has it.
struct Sections {
  yaml::Node name;
  yaml::Node version;
  yaml::Node build;
  /// Always a map. An output's has no empty lists.
  yaml::Node requirements;
  yaml::Node test;
  yaml::Node about;
  yaml::Node extra;
  /// Its item in `outputs`, and that item's index; null for a package that only the top level describes.
  yaml::Node entry;
  std::size_t index = 0;
  /// Whether it has the top level's name, and so shares the top level's sections, scripts and variant keys.
  bool is_top_level = false;
};

/// The top level, joined with the output of the same name if there is one.
Sections top_level_sections(const yaml::Node& root);

/// The packages that the recipe makes, skipped ones too.
std::vector<Sections> package_sections(const yaml::Node& root, Reporter& reporter);

}  // namespace pkgbuild::recipe::meta
