#include "pkgbuild/nightly/selection.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "toolkits.hpp"

namespace pkgbuild::nightly {
namespace {

bool meets(const Cell& cell, const std::string& condition) {
  const std::size_t equals = condition.find('=');
  if (equals == std::string::npos)
    return wildcard_match(condition, cell.id) || contains(split(cell.id, '-'), condition);
  const std::string key = condition.substr(0, equals);
  const std::string pattern = condition.substr(equals + 1);
  if (key == "recipe") return wildcard_match(pattern, cell.recipe.name);
  if (key == "flavour") return wildcard_match(pattern, cell.flavour.name);
  if (is_toolkit_key(key)) {
    return wildcard_match(key == "cpu" || pattern == "cpu" ? "cpu" : key + pattern, value_or(cell.axes, "toolkit"));
  }
  return cell.axes.contains(key) && wildcard_match(pattern, cell.axes.at(key));
}

bool is_picked(const Cell& cell, const std::string& pick) {
  return std::ranges::all_of(split(pick, ','), [&](const std::string& condition) { return meets(cell, condition); });
}

/// For each cell, the position of the first cell that it is connected with.
std::vector<std::size_t> groups_of(const std::vector<PlannedCell>& cells) {
  std::vector<std::size_t> leaders(cells.size());
  std::ranges::iota(leaders, 0);
  const auto leader_of = [&](std::size_t index) {
    while (leaders[index] != index) index = leaders[index];
    return index;
  };
  std::map<std::string, std::size_t> positions;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    positions[cells[index].id] = index;
    for (const std::string& need : cells[index].needs) {
      const auto [first, second] = std::minmax({leader_of(index), leader_of(positions.at(need))});
      leaders[second] = first;
    }
  }
  for (std::size_t& leader : leaders) leader = leader_of(leader);
  return leaders;
}

}  // namespace

Shard parse_shard(std::string_view text) {
  const Strings parts = split(text, '/');
  const std::int64_t index = parts.size() == 2 ? parse_integer(parts[0]).value_or(0) : 0;
  const std::int64_t count = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 0;
  if (index < 1 || index > count || std::cmp_greater(count, max_cells)) {
    throw InputError(fmt::format("'{}' is no shard", text), "write I/N with I from 1 to N, such as 2/4");
  }
  return {.index = static_cast<std::size_t>(index), .count = static_cast<std::size_t>(count)};
}

Strings picked_cells(const std::vector<Cell>& cells, const Strings& picks) {
  Strings ids;
  for (const std::string& pick : picks.empty() ? Strings{"*"} : picks) {
    const bool is_an_id = std::ranges::contains(cells, pick, &Cell::id);
    const std::size_t before = ids.size();
    for (const Cell& cell : cells) {
      if (is_an_id ? cell.id == pick : is_picked(cell, pick)) ids.push_back(cell.id);
    }
    if (ids.size() == before) throw InputError(fmt::format("no cell matches '{}'", pick), "--dry-run lists the cells");
  }
  return ids;
}

std::vector<PlannedCell> with_needs(std::vector<PlannedCell> cells, const Strings& ids) {
  std::set<std::string> wanted(ids.begin(), ids.end());
  for (const PlannedCell& cell : cells) {
    if (wanted.contains(cell.id)) wanted.insert(cell.needs.begin(), cell.needs.end());
  }
  std::erase_if(cells, [&](const PlannedCell& cell) { return !wanted.contains(cell.id); });
  return cells;
}

std::vector<PlannedCell> shard_of(std::vector<PlannedCell> cells, const Shard& shard) {
  const std::vector<std::size_t> groups = groups_of(cells);
  std::map<std::size_t, std::size_t> group_sizes;
  for (std::size_t index = 0; index < cells.size(); ++index) group_sizes[groups[index]] += 1;

  std::vector<std::size_t> loads(shard.count);
  std::set<std::size_t> ours;
  for (const auto& [group, size] : group_sizes) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += size;
    if (std::cmp_equal(lightest - loads.begin() + 1, shard.index)) ours.insert(group);
  }
  std::vector<PlannedCell> chosen;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    if (ours.contains(groups[index])) chosen.push_back(std::move(cells[index]));
  }
  return chosen;
}

}  // namespace pkgbuild::nightly
