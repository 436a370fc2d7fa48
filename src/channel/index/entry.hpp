#pragma once

#include "pkgbuild/channel/package.hpp"

namespace pkgbuild::channel {

/// What the indexes say of one file. The JSON stays text, so that writing an index of thousands is a concatenation.
struct IndexEntry {
  /// The store's stamp of the file that this was read from.
  std::string stamp;
  std::uint64_t size = 0;
  /// As in repodata.json. A wheel's also has `requires_python` and `metadata_sha256`.
  std::string record;
  std::string run_exports;
  /// A wheel's METADATA, if the entry was read from the wheel and not from the cache.
  std::string metadata;
  /// Why the file cannot be listed. Such an entry has only its stamp beside this.
  std::string problem;
};

/// By file name.
using IndexEntries = std::map<std::string, IndexEntry>;

/// Without a stamp.
IndexEntry entry_of(const Package& package);

/// The cache: a line with its format's version and the SHA-256 of the rest, and then a line a file with its name,
/// stamp, record and run exports between tabs. A damaged one, or one of another version, reads as empty.
std::string write_entry_cache(const IndexEntries& entries);
IndexEntries read_entry_cache(std::string_view text);

}  // namespace pkgbuild::channel
