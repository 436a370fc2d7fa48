#pragma once

#include <memory>

#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// A regular expression in Python's and Perl's syntax, over bytes. Safe to share between threads.
class Regex {
 public:
  struct Match {
    std::size_t begin = 0;
    std::size_t end = 0;
    /// Group 0 is the whole match. A group that took no part is empty.
    std::vector<std::optional<std::string>> groups;
    /// Group numbers by name.
    std::map<std::string, std::size_t, std::less<>> names;

    std::string operator[](std::size_t group) const { return groups.at(group).value_or(""); }
  };

  /// Throws InputError for a malformed pattern.
  explicit Regex(std::string_view pattern);

  [[nodiscard]] std::optional<Match> search(std::string_view text, std::size_t from = 0) const;
  [[nodiscard]] std::optional<Match> full_match(std::string_view text) const;
  [[nodiscard]] std::vector<Match> find_all(std::string_view text) const;
  /// Replaces every match; `$1` in `replacement` is a group.
  [[nodiscard]] std::string replace(std::string_view text, std::string_view replacement) const;

  /// A pattern that matches exactly `text`.
  static std::string escape(std::string_view text);

 private:
  [[nodiscard]] std::optional<Match> match(std::string_view text, std::size_t from, std::uint32_t options) const;

  std::shared_ptr<void> code_;
};

}  // namespace pkgbuild
