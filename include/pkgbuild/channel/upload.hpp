#pragma once

#include "pkgbuild/channel/destination.hpp"

namespace pkgbuild::channel {

/// What to do when the name is taken by other bytes.
enum class IfExists { refuse, skip, replace };

struct UploadOptions {
  Strings labels{std::string(main_label)};
  IfExists if_exists = IfExists::refuse;
  bool dry_run = false;
  /// Files at once.
  unsigned jobs = 4;
  /// For the retries of each file.
  net::Settings network;
};

/// In a dry run, what would happen.
enum class Outcome {
  uploaded,
  replaced,
  /// The same bytes were there, and got a label.
  labelled,
  /// The same bytes were there.
  unchanged,
  /// Other bytes were there, and stay.
  skipped,
  failed,
  /// Not sent, because another file of the set was refused or one that it depends on failed.
  held_back,
};
std::string_view to_string(Outcome outcome);

struct Upload {
  fs::path file;
  spec::Record record;
  Outcome outcome = Outcome::held_back;
  /// For `failed` and `held_back`: why, with a hint.
  std::string problem;
};

/// Verifies every file, sends each after those that it depends on, confirms it by checksum, and then updates the
/// indexes. A bad file throws InputError, and a refusal that can be foreseen holds the whole set back, both before
/// anything is sent. Returns one result a file, in the order of sending.
std::vector<Upload> upload(Destination& destination, const std::vector<fs::path>& files, const UploadOptions& options,
                           Reporter& reporter);

}  // namespace pkgbuild::channel
