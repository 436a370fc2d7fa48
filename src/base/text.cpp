#include "pkgbuild/base/text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

namespace pkgbuild {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector distance(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& best = distance[i][j];
      best = i + j;
      if (i == 0 || j == 0) continue;
      const std::size_t replaced = distance[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      best = std::min({replaced, distance[i - 1][j] + 1, distance[i][j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = std::min(best, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance[a.size()][b.size()];
}

bool match_parts(std::span<const std::string> pattern, std::span<const std::string> path) {
  // Only the latest `**` is ever tried again, one folder further on, so the work is at most the product of the lengths.
  std::optional<std::pair<std::size_t, std::size_t>> retry;
  std::size_t at = 0;
  for (std::size_t part = 0; part < path.size();) {
    if (at < pattern.size() && pattern[at] == "**") {
      retry = {++at, part};
    } else if (at < pattern.size() && wildcard_match(pattern[at], path[part])) {
      ++at;
      ++part;
    } else if (retry) {
      at = retry->first;
      part = ++retry->second;
    } else {
      return false;
    }
  }
  return std::ranges::all_of(pattern.subspan(at), [](const std::string& rest) { return rest == "**"; });
}

std::string shift_case(std::string_view text, char from, char to) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from && c <= from + ('z' - 'a')) c = static_cast<char>(c - from + to);
  }
  return result;
}

}  // namespace

Strings split(std::string_view text, char separator) {
  Strings parts;
  for (std::size_t end = 0; (end = text.find(separator)) != std::string_view::npos; text.remove_prefix(end + 1)) {
    parts.emplace_back(text.substr(0, end));
  }
  parts.emplace_back(text);
  return parts;
}

Strings words(std::string_view text, std::string_view separators) {
  Strings parts;
  for (std::size_t begin = 0; (begin = text.find_first_not_of(separators, begin)) != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, begin);
    parts.emplace_back(text.substr(begin, end - begin));
    begin = end;
  }
  return parts;
}

Strings lines(std::string_view text) {
  Strings all = split(text, '\n');
  if (all.back().empty()) all.pop_back();
  for (std::string& line : all) {
    if (line.ends_with('\r')) line.pop_back();
  }
  return all;
}

std::string join(const Strings& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

std::string_view trim(std::string_view text, std::string_view characters) {
  const std::size_t begin = text.find_first_not_of(characters);
  if (begin == std::string_view::npos) return {};
  return text.substr(begin, text.find_last_not_of(characters) - begin + 1);
}

std::string lower(std::string_view text) {
  return shift_case(text, 'A', 'a');
}

std::string upper(std::string_view text) {
  return shift_case(text, 'a', 'A');
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = 0; !from.empty() && (at = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc{} || end != text.end()) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_size(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, std::chars_format::fixed);
  if (error != std::errc{}) return std::nullopt;
  const std::string unit = lower(trim({end, text.end()}));
  if (!unit.empty() && unit != "b") {
    const std::size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    if (power == std::string_view::npos || !contains({"", "b", "i", "ib"}, rest)) return std::nullopt;
    value *= std::pow(rest.starts_with('i') ? 1024.0 : 1000.0, static_cast<double>(power + 1));
  }
  if (std::isnan(value) || value < 0 || value > 1e18) return std::nullopt;
  return static_cast<std::uint64_t>(value);
}

std::string human_size(std::uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  constexpr std::array units{"kB", "MB", "GB", "TB"};
  double value = static_cast<double>(bytes) / 1000;
  std::size_t unit = 0;
  for (; value >= 999.95 && unit + 1 < units.size(); ++unit) value /= 1000;
  return fmt::format("{:.1f} {}", value, units.at(unit));
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::optional<std::string> nearest(std::string_view word, const Strings& candidates) {
  constexpr std::size_t longest = 100;
  if (word.size() > longest) return std::nullopt;
  std::optional<std::string> best;
  std::size_t limit = std::clamp<std::size_t>(word.size() / 3, 1, 3) + 1;
  for (const std::string& candidate : candidates) {
    if (const std::size_t distance = edit_distance(lower(word), lower(candidate)); distance < limit) {
      best = candidate;
      limit = distance;
    }
  }
  return best;
}

bool glob_match(std::string_view pattern, std::string_view path) {
  return match_parts(words(pattern, "/"), words(path, "/"));
}

bool wildcard_match(std::string_view pattern, std::string_view text) {
  return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), FNM_NOESCAPE) == 0;
}

std::string value_or(const StringMap& map, std::string_view key, std::string_view fallback) {
  const auto found = map.find(key);
  return found == map.end() ? std::string(fallback) : found->second;
}

void append(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

bool contains(const Strings& list, std::string_view item) {
  return std::ranges::contains(list, item);
}

}  // namespace pkgbuild
