#pragma once

#include "pkgbuild/channel/destination.hpp"

namespace pkgbuild::channel {

/// The files that any of `selectors` picks, or all without one, in version order. A selector is NAME, NAME/VERSION,
/// NAME=VERSION or a file name, and may hold wildcards.
std::vector<StoredFile> select_files(std::vector<StoredFile> files, const Strings& selectors);

/// The same of a destination, asking it only for the packages that the selectors name.
Listing list_selected(Destination& destination, const Strings& selectors);

}  // namespace pkgbuild::channel
