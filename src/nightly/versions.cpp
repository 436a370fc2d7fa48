#include "pkgbuild/nightly/versions.hpp"

#include <algorithm>
#include <array>

#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"

namespace pkgbuild::nightly {
namespace {

/// Epoch, major, minor and patch.
using Release = std::array<std::int64_t, 4>;

/// From the leading numbers, so that it also reads conda versions which PEP 440 does not allow.
Release release_of(std::string_view version) {
  static const Regex numbers(R"(^v?(?:(\d{1,18})!)?(\d{1,18})(?:\.(\d{1,18}))?(?:\.(\d{1,18}))?)");
  Release release{};
  if (const auto match = numbers.search(version)) {
    for (std::size_t part = 0; part < release.size(); ++part) {
      release[part] = parse_integer((*match)[part + 1]).value_or(0);
    }
  }
  return release;
}

bool is_pre_release(const std::string& version) {
  const spec::PythonVersion parsed = spec::parse_python_version(version);
  return !parsed.pre_kind.empty() || !parsed.dev.empty();
}

bool is_preferred(const std::string& version, const std::string& over) {
  if (is_pre_release(version) != is_pre_release(over)) return is_pre_release(over);
  return spec::compare_python_versions(version, over) > 0;
}

}  // namespace

std::optional<std::string> version_of_tag(std::string_view tag) {
  static const Regex prefixed(R"((?:.*?[-_/])??[vV]?(\d+(?:[.!].*)?))");
  const auto match = prefixed.full_match(tag);
  if (!match) return std::nullopt;
  const auto version = spec::try_parse_python_version((*match)[1]);
  if (!version) return std::nullopt;
  // A lone number after a word, as in "issue-12" or "backup-20260301", is no release.
  if (version->release.size() == 1 && tag.find_first_of("-_/") != std::string_view::npos) return std::nullopt;
  return spec::public_version((*match)[1]);
}

std::optional<std::string> newest_tag(const Strings& tags, std::string_view pattern) {
  std::optional<std::string> newest;
  std::string highest;
  for (const std::string& tag : tags) {
    const auto version = wildcard_match(pattern, tag) ? version_of_tag(tag) : std::nullopt;
    if (!version || (newest && !is_preferred(*version, highest))) continue;
    newest = tag;
    highest = *version;
  }
  return newest;
}

std::string nightly_version(const Strings& releases, const Strings& earlier, UnixTime stamp) {
  Release next{};
  for (const std::string& release : releases) next = std::max(next, release_of(release));
  ++next.back();
  for (const std::string& nightly : earlier) next = std::max(next, release_of(nightly));
  const auto& [epoch, major, minor, patch] = next;
  return fmt::format("{}{}.{}.{}.dev{}", epoch == 0 ? "" : fmt::format("{}!", epoch), major, minor, patch,
                     format_time(stamp, "%Y%m%d%H%M%S"));
}

bool is_nightly_version(std::string_view version) {
  static const Regex nightly(R"((?:\d+!)?\d+\.\d+\.\d+\.dev\d{14}(?:\+.*)?)");
  return nightly.full_match(version).has_value();
}

std::string without_stamp(const std::string& version) {
  return is_nightly_version(version) ? version.substr(0, version.find(".dev")) + ".dev0" : version;
}

}  // namespace pkgbuild::nightly
