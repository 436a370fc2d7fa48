#pragma once

#include "pkgbuild/recipe/output.hpp"

namespace pkgbuild::recipe {

/// The lists of requirements that shape the package.
std::vector<Requirements*> declared_lists(Output& output);
/// Those and its tests' lists, for a change that applies to all.
std::vector<Requirements*> requirement_lists(Output& output);

/// The names of the packages that `requirements` ask for.
Strings names_of(const Requirements& requirements);

/// Whether no key that both have differs, so that packages built for them belong together.
bool agree(const variant::Variant& left, const variant::Variant& right);

}  // namespace pkgbuild::recipe
