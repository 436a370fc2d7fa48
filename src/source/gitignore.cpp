#include "gitignore.hpp"

#include <ranges>

namespace pkgbuild::source {

void IgnoreRules::add(const fs::path& file, const fs::path& folder) {
  if (!fs::is_regular_file(file)) return;
  for (const auto& line : lines(read_text(file))) {
    std::string_view pattern = line;
    while (pattern.ends_with(' ')) pattern.remove_suffix(1);
    if (pattern.empty() || pattern.starts_with('#')) continue;
    Rule rule{.folder = folder.empty() ? "" : folder.string() + "/"};
    rule.negated = pattern.starts_with('!');
    if (rule.negated || pattern.starts_with('\\')) pattern.remove_prefix(1);
    rule.folders_only = pattern.ends_with('/');
    if (rule.folders_only) pattern.remove_suffix(1);
    rule.anchored = pattern.contains('/');
    rule.pattern = trim(pattern, "/");
    rules_.push_back(std::move(rule));
  }
}

bool IgnoreRules::ignores(const fs::path& path, bool is_folder) const {
  const std::string_view text = path.native();
  const auto name = path.filename().string();
  for (const auto& rule : rules_ | std::views::reverse) {
    if (!text.starts_with(rule.folder) || (rule.folders_only && !is_folder)) continue;
    if (glob_match(rule.pattern, rule.anchored ? text.substr(rule.folder.size()) : name)) return !rule.negated;
  }
  return false;
}

}  // namespace pkgbuild::source
