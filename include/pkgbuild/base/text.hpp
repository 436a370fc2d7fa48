#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pkgbuild {

using Strings = std::vector<std::string>;
using StringMap = std::map<std::string, std::string, std::less<>>;

/// Keeps empty parts.
Strings split(std::string_view text, char separator);
/// Splits at any of `separators` and drops empty parts.
Strings words(std::string_view text, std::string_view separators = " \t\r\n");
/// Without line ends (LF or CRLF), and without an empty line after the last.
Strings lines(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
std::string_view trim(std::string_view text, std::string_view characters = " \t\r\n");
std::string lower(std::string_view text);
std::string upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The whole text as a decimal number, or nothing.
std::optional<std::int64_t> parse_integer(std::string_view text);
/// "500MB", "2 GiB" or plain bytes.
std::optional<std::uint64_t> parse_size(std::string_view text);
/// "96.6 MB".
std::string human_size(std::uint64_t bytes);
/// "1 file", "3 files".
std::string count_of(std::size_t count, std::string_view noun);

/// The candidate that `word` is probably a misspelling of.
std::optional<std::string> nearest(std::string_view word, const Strings& candidates);

/// Shell-style match of a whole path: `*`, `?` and `[...]` stay within one folder, `**` crosses folders.
bool glob_match(std::string_view pattern, std::string_view path);
/// Python's fnmatch: `*` also matches `/`.
bool wildcard_match(std::string_view pattern, std::string_view text);

std::string value_or(const StringMap& map, std::string_view key, std::string_view fallback = {});
void append(Strings& list, const Strings& more);
bool contains(const Strings& list, std::string_view item);

}  // namespace pkgbuild
