#pragma once

#include "pkgbuild/base/regex.hpp"

/// The parts of a meta.yaml's text, found without evaluating it. conda-build decides from them which variant keys a
/// package uses, so its build strings can be matched only by cutting the text where it does.
namespace pkgbuild::recipe::meta {

using Lines = std::vector<std::string_view>;

class Outline {
 public:
  /// `text` must outlive it.
  explicit Outline(std::string_view text);

  /// The block of the output at `index` among the evaluated ones. If the text has fewer blocks, as when a loop makes
  /// the outputs, it is the one that holds the source line `line`.
  [[nodiscard]] Lines output(std::size_t index, int line) const;
  [[nodiscard]] Lines without_outputs() const;
  /// Everything before the requirements.
  [[nodiscard]] Lines head() const;
  [[nodiscard]] const Lines& all() const { return lines_; }

 private:
  struct Range {
    std::size_t begin = 0;
    std::size_t end = 0;
  };

  [[nodiscard]] Lines cut(Range range) const;
  [[nodiscard]] std::size_t next_section(std::size_t from, const Strings& names) const;

  Lines lines_;
  Range outputs_;
  std::vector<Range> blocks_;
};

/// The first `requirements:` and what follows it, up to the next top-level key or output.
Lines requirements_part(const Lines& lines);

/// Whether one of the lines matches the regular expression.
bool any_matches(const Lines& lines, const Regex& pattern);

}  // namespace pkgbuild::recipe::meta
