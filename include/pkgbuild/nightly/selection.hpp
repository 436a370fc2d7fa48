#pragma once

#include "pkgbuild/nightly/plan_file.hpp"
#include "pkgbuild/nightly/records.hpp"

namespace pkgbuild::nightly {

struct Shard {
  /// From 1.
  std::size_t index = 1;
  std::size_t count = 1;
};
/// "I/N". Throws InputError for anything else.
Shard parse_shard(std::string_view text);

/// The ids of the cells that any of `picks` names; without picks, of all. A pick is an id, a word or shell
/// pattern of ids, or conditions such as "cuda=12.6,flavour=nightly". Throws InputError for one that names no cell.
Strings picked_cells(const std::vector<Cell>& cells, const Strings& picks);

/// The cells named by `ids`, and those that they need.
std::vector<PlannedCell> with_needs(std::vector<PlannedCell> cells, const Strings& ids);

/// Cells that need one another stay in one shard, and the shards are as even as that allows.
std::vector<PlannedCell> shard_of(std::vector<PlannedCell> cells, const Shard& shard);

}  // namespace pkgbuild::nightly
