#include <algorithm>

#include "binaries.hpp"
#include "patterns.hpp"
#include "pkgbuild/base/files.hpp"
#include "pkgbuild/wheel/policy.hpp"

namespace pkgbuild::wheel {
namespace {

constexpr std::size_t max_listed = 10;

/// Something that a binary takes from the libraries which the policies cover.
struct Need {
  std::string file;
  std::string library;
  /// Empty for the library itself.
  std::string version;
  /// The first that has the version, if any does.
  std::string symbol;
};

void add_needs(const Binary& binary, const Policy& newest, std::vector<Need>& needs) {
  const std::string file = binary.path;
  for (const std::string& library : binary.after.needed) {
    if (matches_any(newest.libraries, library)) needs.push_back({.file = file, .library = library});
  }
  const MappedFile mapped(binary.source);
  std::map<std::string_view, std::string_view> symbols;
  for (const binary::Symbol& symbol : binary::dynamic_symbols(mapped.bytes(), file)) {
    if (!symbol.defined) symbols.emplace(symbol.version, symbol.name);
  }
  for (const binary::VersionNeed& need : binary::read_elf(mapped.bytes(), file).version_needs) {
    if (binary.renamed.contains(need.library) || !matches_any(newest.libraries, need.library)) continue;
    for (const std::string& version : need.versions) {
      needs.push_back({file, need.library, version, std::string(symbols[version])});
    }
  }
}

/// A line for each need that the policy does not meet.
Strings misses(const std::vector<Need>& needs, const Policy& policy) {
  Strings found;
  for (const Need& need : needs) {
    if (need.version.empty()) {
      if (!matches_any(policy.libraries, need.library)) found.push_back(need.file + " needs " + need.library);
    } else if (!policy.allows_version(need.version)) {
      const std::string symbol = need.symbol.empty() ? need.version : need.symbol + "@" + need.version;
      found.push_back(fmt::format("{} needs {} from {}", need.file, symbol, need.library));
    }
  }
  if (found.size() > max_listed) {
    found[max_listed] = fmt::format("and {} more", found.size() - max_listed);
    found.resize(max_listed + 1);
  }
  return found;
}

}  // namespace

std::string choose_platform(const RepairPlan& plan, const std::string& asked, Reporter& reporter) {
  const std::vector<Policy> all = policies(plan.architecture);
  std::vector<Need> needs;
  for (const Binary& binary : plan.binaries) add_needs(binary, all.back(), needs);
  const auto oldest = std::ranges::find_if(all, [&](const Policy& policy) { return misses(needs, policy).empty(); });

  const Policy goal = find_policy(asked.empty() ? default_policy : asked, plan.architecture);
  const Strings missed = misses(needs, oldest == all.end() ? all.back() : goal);
  if (oldest == all.end()) {
    throw Failure(fmt::format("the wheel meets no manylinux policy:\n  {}", fmt::join(missed, "\n  ")),
                  "build these files with an older compiler or C library");
  }
  if (!missed.empty() && !asked.empty()) {
    throw Failure(fmt::format("the wheel misses {}:\n  {}", goal.name, fmt::join(missed, "\n  ")),
                  fmt::format("build these files with an older compiler or C library, or ask for {}", oldest->name));
  }
  if (!missed.empty()) {
    reporter.warning({}, fmt::format("the wheel is {}, newer than {}: {}", oldest->name, goal.name, missed.front()));
  }
  return oldest->platform_tag();
}

}  // namespace pkgbuild::wheel
