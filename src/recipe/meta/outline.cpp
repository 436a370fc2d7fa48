#include "outline.hpp"

#include <algorithm>

namespace pkgbuild::recipe::meta {
namespace {

bool starts_output(std::string_view line) {
  static const Regex start("^ +- +(name|type):");
  return line.starts_with(' ') && trim(line).starts_with('-') && start.search(line);
}

bool ends_block(std::string_view line) {
  return (!line.empty() && std::isalnum(static_cast<unsigned char>(line.front())) != 0) || starts_output(line);
}

}  // namespace

Outline::Outline(std::string_view text) {
  for (const auto line : std::views::split(text, '\n')) lines_.emplace_back(line);
  outputs_.begin = next_section(0, {"outputs:"});
  outputs_.end = next_section(outputs_.begin, {"test:", "extra:", "about:"});
  for (std::size_t begin = outputs_.begin; begin < outputs_.end; ++begin) {
    if (!starts_output(lines_[begin]) && !lines_[begin].starts_with("- name:")) continue;
    std::size_t end = begin + 1;
    while (end < outputs_.end && !ends_block(lines_[end]) && !lines_[end].starts_with("- name:")) ++end;
    blocks_.push_back({.begin = begin, .end = end});
  }
}

std::size_t Outline::next_section(std::size_t from, const Strings& names) const {
  const auto starts_section = [&](const std::string& name) { return lines_[from].starts_with(name); };
  while (from < lines_.size() && std::ranges::none_of(names, starts_section)) ++from;
  return from;
}

Lines Outline::cut(Range range) const {
  const auto part = std::span(lines_).subspan(range.begin, range.end - range.begin);
  return {part.begin(), part.end()};
}

Lines Outline::output(std::size_t index, int line) const {
  if (index < blocks_.size()) return cut(blocks_[index]);
  for (const Range block : blocks_) {
    if (std::cmp_greater(line, block.begin) && std::cmp_less_equal(line, block.end)) return cut(block);
  }
  return cut(outputs_);
}

Lines Outline::without_outputs() const {
  Lines result = cut({.end = outputs_.begin});
  std::ranges::copy(cut({.begin = outputs_.end, .end = lines_.size()}), std::back_inserter(result));
  return result;
}

Lines Outline::head() const {
  return cut({.end = next_section(0, {"requirements:", "test:", "extra:", "about:", "outputs:"})});
}

Lines requirements_part(const Lines& lines) {
  const auto begin = std::ranges::find_if(lines, [](std::string_view line) { return line.contains("requirements:"); });
  return {begin, begin == lines.end() ? begin : std::find_if(begin + 1, lines.end(), ends_block)};
}

bool any_matches(const Lines& lines, const Regex& pattern) {
  return std::ranges::any_of(lines, [&](std::string_view line) { return pattern.search(line).has_value(); });
}

}  // namespace pkgbuild::recipe::meta
