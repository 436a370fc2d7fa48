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

/// Gives the selected files of one label another. The old one comes off only after all are confirmed under the new.
std::vector<StoredFile> promote(Destination& destination, const Strings& selectors, const PromoteOptions& options,
                                Reporter& reporter);

}  // namespace pkgbuild::channel
