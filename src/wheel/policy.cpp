#include "pkgbuild/wheel/policy.hpp"

#include <algorithm>

#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::wheel {
namespace {

/// "GLIBCXX_3.4.24" is 3.4.24 of the family GLIBCXX. "CXXABI_FLOAT128" is a family of its own.
struct SymbolVersion {
  std::string_view family;
  std::string_view number = "0";
};

SymbolVersion parse_symbol_version(std::string_view text) {
  const std::size_t cut = text.rfind('_');
  if (cut == std::string_view::npos || !spec::try_parse_python_version(text.substr(cut + 1))) return {.family = text};
  return {text.substr(0, cut), text.substr(cut + 1)};
}

void raise_versions(Policy& policy, const Strings& versions) {
  for (const std::string& version : versions) {
    std::erase_if(policy.versions, [&](const std::string& old) {
      return parse_symbol_version(old).family == parse_symbol_version(version).family;
    });
    policy.versions.push_back(version);
  }
}

}  // namespace

bool Policy::allows_version(std::string_view version) const {
  const SymbolVersion needed = parse_symbol_version(version);
  return std::ranges::any_of(versions, [&](const std::string& text) {
    const SymbolVersion newest = parse_symbol_version(text);
    return newest.family == needed.family && std::is_lteq(spec::compare_python_versions(needed.number, newest.number));
  });
}

std::string Policy::platform_tag() const {
  const std::string tag = fmt::format("{}_{}", name, architecture);
  return alias.empty() ? tag : fmt::format("{}_{}.{}", alias, architecture, tag);
}

std::vector<Policy> policies(std::string_view architecture) {
  static const yaml::Node table = yaml::load(data_folder() / "share/wheel/manylinux.yaml");
  std::vector<Policy> found;
  Policy policy{.architecture = std::string(architecture)};
  for (const yaml::Node& row : table.items()) {
    policy.name = "manylinux_" + row["name"].text();
    policy.alias = row["alias"].text_or("");
    append(policy.libraries, row["libraries"].texts());
    raise_versions(policy, row["versions"].texts());
    raise_versions(policy, row[architecture].texts());
    if (!found.empty() || row.contains(architecture)) found.push_back(policy);
  }
  if (found.empty()) throw InputError(fmt::format("no manylinux policy is known for {}", architecture));
  return found;
}

Policy find_policy(std::string_view name, std::string_view architecture) {
  const std::string spelled = replace_all(replace_all(name, ".", "_"), fmt::format("_{}", architecture), "");
  Strings known;
  for (const Policy& policy : policies(architecture)) {
    known.push_back(replace_all(policy.name, "manylinux_", ""));
    Strings spellings = {policy.name, known.back()};
    if (!policy.alias.empty()) append(spellings, {policy.alias, replace_all(policy.alias, "manylinux", "")});
    if (contains(spellings, spelled)) return policy;
  }
  throw InputError(fmt::format("'{}' is no manylinux policy for {}", name, architecture),
                   fmt::format("use one of {}", fmt::join(known, ", ")));
}

std::string_view native_architecture() {
#ifdef __aarch64__
  return "aarch64";
#else
  return "x86_64";
#endif
}

}  // namespace pkgbuild::wheel
