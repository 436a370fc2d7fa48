#pragma once

#include "pkgbuild/jinja/value.hpp"

/// Python's string operations, on UTF-8.
namespace pkgbuild::jinja {

inline constexpr std::string_view whitespace = " \t\r\n\f\v";

std::vector<std::string_view> characters(std::string_view text);
std::size_t character_count(std::string_view text);
std::string encode_character(std::uint32_t code_point);

/// At most `count` times, unless that is negative.
std::string replaced(std::string_view text, std::string_view from, std::string_view to, std::int64_t count);
std::string joined(const List& items, std::string_view separator);
std::string capitalized(std::string_view text);
/// `align` is '<', '>' or '^'.
std::string padded(std::string_view text, std::int64_t width, char align, std::string_view fill = " ");

/// `pattern % values`.
std::string percent_format(std::string_view pattern, const Value& values);
/// `pattern.format(...)`.
std::string brace_format(std::string_view pattern, const Arguments& arguments);

}  // namespace pkgbuild::jinja
