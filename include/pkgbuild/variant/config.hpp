#pragma once

#include <set>

#include "pkgbuild/variant/selectors.hpp"
#include "pkgbuild/yaml/node.hpp"

/// Variant files: conda_build_config.yaml, variants.yaml and the files of `-m`.
namespace pkgbuild::variant {

using KeySet = std::set<std::string, std::less<>>;

/// The values of one key.
struct Axis {
  Strings values;
  /// Empty for a default or a flag.
  Location where;
  /// Whether every value is a plain YAML scalar, which recipe.yaml may read as a boolean or a number.
  bool plain = true;
};

struct PinPatterns {
  std::string min_pin;
  std::string max_pin;
};

/// One variant file, or several combined.
struct Config {
  std::map<std::string, Axis, std::less<>> axes;
  /// Groups of keys whose values vary together.
  std::vector<Strings> zip_keys;
  /// Keys whose lists add up from file to file and do not vary: ignore_version, ignore_build_only_deps and those that
  /// extend_keys names.
  std::map<std::string, Strings, std::less<>> extended;
  std::map<std::string, PinPatterns, std::less<>> pin_run_as_build;
};

/// From a file's YAML, once its selectors or conditions are resolved. A key without values is left out.
Config config_from_yaml(const yaml::Node& root);
/// A file with line selectors, which see `names`.
Config load_config(const fs::path& file, const Names& names, Reporter& reporter);
Config config_from_values(const std::map<std::string, Strings>& values);
/// The text of `--variants`, such as "{cuda: True, python: [3.11, 3.12]}".
std::map<std::string, Strings> parse_variants_flag(std::string_view text);

/// A later layer's key replaces an earlier one's. Where it gives some keys of a zipped group and not the others, its
/// values pick among the group's rows. Throws InputError, with each key, length and file, if a group's lists then
/// differ in length.
Config combine(const std::vector<Config>& layers);

/// Gives `key` this one value, whatever the files say. If its zipped group has rows with the value, only they stay;
/// if not, the rows with the most similar value do.
void force(Config& config, const std::string& key, const std::string& value);

inline constexpr std::size_t max_variants = 10'000;

/// One variant for each different combination of the `used` keys' values, in the files' order. Each holds all keys:
/// those zipped to a used one have the value of its row, and the others their first.
std::vector<Variant> expand(const Config& config, const KeySet& used);

/// The part of `variant` with these keys.
Variant subset(const Variant& variant, const KeySet& keys);

}  // namespace pkgbuild::variant
