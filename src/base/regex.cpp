#include "pkgbuild/base/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "pkgbuild/base/error.hpp"

namespace pkgbuild {
namespace {

PCRE2_SPTR bytes(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string message_of(int error) {
  std::array<PCRE2_UCHAR, 256> buffer{};
  pcre2_get_error_message(error, buffer.data(), buffer.size());
  return reinterpret_cast<const char*>(buffer.data());
}

/// Each entry of PCRE2's table is a big-endian group number and a name.
std::map<std::string, std::size_t, std::less<>> group_names(const pcre2_code* code) {
  std::uint32_t count = 0;
  std::uint32_t entry_size = 0;
  PCRE2_SPTR entry = nullptr;
  pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &count);
  pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
  pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, static_cast<void*>(&entry));
  std::map<std::string, std::size_t, std::less<>> names;
  for (; count > 0; --count, entry += entry_size) {
    names.emplace(reinterpret_cast<const char*>(entry + 2), (entry[0] * 256U) + entry[1]);
  }
  return names;
}

}  // namespace

Regex::Regex(std::string_view pattern) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  pcre2_code* code = pcre2_compile(bytes(pattern), pattern.size(), 0, &error, &offset, nullptr);
  if (code == nullptr) {
    throw InputError(fmt::format("bad regular expression '{}': {} at offset {}", pattern, message_of(error), offset));
  }
  code_.reset(code, pcre2_code_free);
}

std::optional<Regex::Match> Regex::match(std::string_view text, std::size_t from, std::uint32_t options) const {
  const auto* code = static_cast<const pcre2_code*>(code_.get());
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> data(
      pcre2_match_data_create_from_pattern(code, nullptr), pcre2_match_data_free);
  const int result = pcre2_match(code, bytes(text), text.size(), from, options, data.get(), nullptr);
  if (result == PCRE2_ERROR_NOMATCH || result == PCRE2_ERROR_BADOFFSET) return std::nullopt;
  if (result < 0) throw InputError("cannot match a regular expression: " + message_of(result));

  const PCRE2_SIZE* offsets = pcre2_get_ovector_pointer(data.get());
  Match found{.begin = offsets[0], .end = offsets[1], .names = group_names(code)};
  found.groups.resize(pcre2_get_ovector_count(data.get()));
  for (std::size_t group = 0; group < static_cast<std::size_t>(result); ++group) {
    const PCRE2_SIZE begin = offsets[2 * group];
    if (begin != PCRE2_UNSET) found.groups[group] = text.substr(begin, offsets[(2 * group) + 1] - begin);
  }
  return found;
}

std::optional<Regex::Match> Regex::search(std::string_view text, std::size_t from) const {
  return match(text, from, 0);
}

std::optional<Regex::Match> Regex::full_match(std::string_view text) const {
  return match(text, 0, PCRE2_ANCHORED | PCRE2_ENDANCHORED);
}

std::vector<Regex::Match> Regex::find_all(std::string_view text) const {
  std::vector<Match> all;
  for (auto found = search(text); found;) {
    all.push_back(*found);
    found = match(text, found->end, found->begin == found->end ? PCRE2_NOTEMPTY_ATSTART : 0);
  }
  return all;
}

std::string Regex::replace(std::string_view text, std::string_view replacement) const {
  constexpr std::uint32_t options =
      PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY;
  std::string result;
  PCRE2_SIZE size = text.size() + 1;
  int status = PCRE2_ERROR_NOMEMORY;
  for (int attempt = 0; attempt < 2 && status == PCRE2_ERROR_NOMEMORY; ++attempt) {
    result.resize(size);
    status = pcre2_substitute(static_cast<const pcre2_code*>(code_.get()), bytes(text), text.size(), 0, options,
                              nullptr, nullptr, bytes(replacement), replacement.size(),
                              reinterpret_cast<PCRE2_UCHAR*>(result.data()), &size);
  }
  if (status < 0) throw InputError(fmt::format("cannot replace with '{}': {}", replacement, message_of(status)));
  result.resize(size);
  return result;
}

std::string Regex::escape(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    if (std::string_view(R"(\^$.|?*+()[]{}-# )").contains(c)) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace pkgbuild
