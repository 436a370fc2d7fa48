// Combines variant files and expands them to variants.
#include "pkgbuild/variant/config.hpp"

#include <algorithm>

namespace pkgbuild::variant {
namespace {

using Rows = std::vector<std::size_t>;

/// The keys that vary together with `key` and have values, itself included.
Strings group_of(const Config& config, const std::string& key) {
  for (Strings group : config.zip_keys) {
    if (!contains(group, key)) continue;
    std::erase_if(group, [&](const std::string& member) { return !config.axes.contains(member); });
    return group;
  }
  return {key};
}

/// Groups that share a key become one.
void add_group(std::vector<Strings>& groups, Strings group) {
  std::erase_if(groups, [&](const Strings& other) {
    const bool overlaps = std::ranges::find_first_of(other, group) != other.end();
    if (overlaps) append(group, other);
    return overlaps;
  });
  std::ranges::sort(group);
  group.erase(std::ranges::unique(group).begin(), group.end());
  groups.push_back(std::move(group));
}

std::string describe_axis(const std::string& key, const Axis& axis) {
  return fmt::format("`{}` has {} ({})", key, count_of(axis.values.size(), "value"),
                     axis.where.file.empty() ? "from a default or the command line" : to_string(axis.where));
}

bool has_even_lengths(const Config& config, const Strings& group) {
  return std::ranges::all_of(group, [&](const std::string& key) {
    return config.axes.at(key).values.size() == config.axes.at(group.front()).values.size();
  });
}

void check_lengths(const Config& config, const Strings& group) {
  if (has_even_lengths(config, group)) return;
  Strings parts;
  Location where;
  for (const std::string& key : group) {
    parts.push_back(describe_axis(key, config.axes.at(key)));
    if (where.file.empty()) where = config.axes.at(key).where;
  }
  throw InputError(where, "zipped keys differ in length: " + join(parts, ", "),
                   "give each the same number of values, also after selectors");
}

Rows rows_with(const Axis& axis, const Strings& values) {
  Rows rows;
  for (std::size_t row = 0; row < axis.values.size(); ++row) {
    if (contains(values, axis.values[row])) rows.push_back(row);
  }
  return rows;
}

void keep_rows(Config& config, const Strings& group, const Rows& rows) {
  for (const std::string& key : group) {
    Strings kept;
    for (const std::size_t row : rows) kept.push_back(config.axes.at(key).values.at(row));
    config.axes.at(key).values = std::move(kept);
  }
}

/// The values of `known` that `wanted` asks for: "3.12" also finds "3.12.* *_cpython". Empty if one finds none.
Strings matching_values(const Strings& known, const Strings& wanted) {
  Strings found;
  for (const std::string& value : wanted) {
    const std::size_t before = found.size();
    std::ranges::copy_if(known, std::back_inserter(found), [&](const std::string& candidate) {
      return candidate == value || candidate.starts_with(value + ".*") || candidate.starts_with(value + " ");
    });
    if (found.size() == before) return {};
  }
  return found;
}

/// Whether `axis` was taken as a choice among the rows of a group that `layer` gives only in part.
bool pick_rows(Config& config, const Config& layer, const std::string& key, const Axis& axis) {
  if (!config.axes.contains(key)) return false;
  const Strings group = group_of(config, key);
  const bool is_partial = std::ranges::any_of(group, [&](const auto& member) { return !layer.axes.contains(member); });
  if (!is_partial || !has_even_lengths(config, group)) return false;
  const Strings values = matching_values(config.axes.at(key).values, axis.values);
  if (values.empty()) return false;
  keep_rows(config, group, rows_with(config.axes.at(key), values));
  return true;
}

void add_layer(Config& config, const Config& layer) {
  for (const auto& [key, values] : layer.extended) append(config.extended[key], values);
  for (const auto& [key, pin] : layer.pin_run_as_build) config.pin_run_as_build[key] = pin;
  for (const Strings& group : layer.zip_keys) add_group(config.zip_keys, group);
  Strings replacing;
  for (const auto& [key, axis] : layer.axes) {
    if (!pick_rows(config, layer, key, axis)) replacing.push_back(key);
  }
  for (const std::string& key : replacing) config.axes[key] = layer.axes.find(key)->second;
}

/// The first row of each different combination of the used keys' values.
Rows distinct_rows(const Config& config, const Strings& group, const KeySet& used) {
  Rows rows;
  std::set<Strings> seen;
  for (std::size_t row = 0; row < config.axes.at(group.front()).values.size(); ++row) {
    Strings values;
    for (const std::string& key : group) {
      if (used.contains(key)) values.push_back(config.axes.at(key).values.at(row));
    }
    if (seen.insert(values).second) rows.push_back(row);
  }
  return rows;
}

}  // namespace

Config combine(const std::vector<Config>& layers) {
  Config config;
  for (const Config& layer : layers) add_layer(config, layer);
  for (const Config& layer : layers) {
    for (const auto& [key, axis] : layer.axes) {
      if (config.extended.contains(key)) append(config.extended[key], axis.values);
    }
  }
  std::erase_if(config.axes, [&](const auto& entry) { return config.extended.contains(entry.first); });
  for (const Strings& group : config.zip_keys) check_lengths(config, group_of(config, group.front()));
  return config;
}

void force(Config& config, const std::string& key, const std::string& value) {
  const Strings group = group_of(config, key);
  if (config.axes.contains(key)) {
    const Axis& axis = config.axes.at(key);
    const auto likeness = [&](const std::string& other) {
      return std::pair(other == value, std::ranges::mismatch(other, value).in1 - other.begin());
    };
    keep_rows(config, group, rows_with(axis, {std::ranges::max(axis.values, {}, likeness)}));
  }
  const std::size_t rows = group.empty() || group == Strings{key} ? 1 : config.axes.at(group.front()).values.size();
  config.axes[key] = {.values = Strings(rows, value)};
}

std::vector<Variant> expand(const Config& config, const KeySet& used) {
  std::vector<Variant> variants(1);
  for (const auto& [key, axis] : config.axes) variants.front()[key] = axis.values.front();
  std::set<Strings> done;
  for (const std::string& key : used) {
    if (!config.axes.contains(key)) continue;
    const Strings group = group_of(config, key);
    const Rows rows = distinct_rows(config, group, used);
    if (rows.size() == 1 || !done.insert(group).second) continue;
    if (variants.size() * rows.size() > max_variants) {
      throw InputError(config.axes.at(key).where, fmt::format("the recipe has more than {} variants", max_variants),
                       "tie keys together with zip_keys, or give them fewer values");
    }
    std::vector<Variant> product;
    for (const Variant& variant : variants) {
      for (const std::size_t row : rows) {
        product.push_back(variant);
        for (const std::string& member : group) product.back()[member] = config.axes.at(member).values[row];
      }
    }
    variants = std::move(product);
  }
  return variants;
}

Variant subset(const Variant& variant, const KeySet& keys) {
  Variant part;
  for (const std::string& key : keys) {
    if (const auto found = variant.find(key); found != variant.end()) part.insert(*found);
  }
  return part;
}

}  // namespace pkgbuild::variant
