#include <algorithm>
#include <random>

#include "pkgbuild/variant/config.hpp"
#include "support/testing.hpp"

namespace pkgbuild::variant {
namespace {

/// Every way to take one row from each group.
std::vector<Variant> product_of(const Config& config, const std::vector<Strings>& groups) {
  std::vector<Variant> all(1);
  for (const Strings& group : groups) {
    std::vector<Variant> longer;
    for (const Variant& start : all) {
      for (std::size_t row = 0; row < config.axes.at(group.front()).values.size(); ++row) {
        Variant& variant = longer.emplace_back(start);
        for (const std::string& key : group) variant[key] = config.axes.at(key).values[row];
      }
    }
    all = std::move(longer);
  }
  return all;
}

TEST_CASE("whatever the keys and zips, each combination of the used values comes once, from rows that exist") {
  const Strings values = {"3.1", "3.10", "None", "x"};
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    Config config;
    KeySet used;
    std::vector<Strings> groups(1 + (random() % 4));
    for (Strings& group : groups) {
      const std::size_t rows = 1 + (random() % 3);
      for (std::size_t left = 1 + (random() % 3); left > 0; --left) {
        const std::string& key = group.emplace_back(fmt::format("key{}", config.axes.size()));
        for (std::size_t row = 0; row < rows; ++row)
          config.axes[key].values.push_back(values[random() % values.size()]);
        if (random() % 2 == 0) used.insert(key);
      }
      if (group.size() > 1) config.zip_keys.push_back(group);
    }

    const std::vector<Variant> possible = product_of(config, groups);
    std::set<Variant> missing;
    for (const Variant& variant : possible) missing.insert(subset(variant, used));
    CAPTURE(seed);
    for (const Variant& variant : expand(combine({config}), used)) {
      REQUIRE(std::ranges::contains(possible, variant));
      REQUIRE(missing.erase(subset(variant, used)) == 1);
    }
    REQUIRE(missing.empty());
  }
}

}  // namespace
}  // namespace pkgbuild::variant
