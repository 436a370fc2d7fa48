#pragma once

#include "pkgbuild/channel/destination.hpp"

namespace pkgbuild::channel {

struct PromoteOptions {
  std::string from;
  std::string to;
  /// Leaves `from` on the files.
  bool copy = false;
  bool dry_run = false;
  /// For the retries of each file.
  net::Settings network;
};

/// The files that any of `selectors` picks, or all without one, in version order. A selector is NAME, NAME/VERSION,
/// NAME=VERSION or a file name, and may hold wildcards.
std::vector<StoredFile> select_files(std::vector<StoredFile> files, const Strings& selectors);

/// Gives the selected files of one label another. The old one comes off only after all are confirmed under the new.
std::vector<StoredFile> promote(Destination& destination, const Strings& selectors, const PromoteOptions& options,
                                Reporter& reporter);

}  // namespace pkgbuild::channel
