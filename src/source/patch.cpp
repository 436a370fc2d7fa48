#include "patch.hpp"

#include <algorithm>

#include "git_command.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::source {
namespace {

/// The old and new paths of the headers, each split into its parts.
std::vector<Strings> named_paths(std::string_view patch) {
  static const Regex header(R"re((?m)^(?:--- |\*\*\* )"?([^\t\r\n"]+).*\n(?:\+\+\+ |--- )"?([^\t\r\n"]+))re"
                            R"re(|^diff --git "?([^\r\n"]+?)"? "?(b/[^\r\n"]+))re");
  std::vector<Strings> paths;
  for (const auto& match : header.find_all(patch)) {
    for (std::size_t group = 1; group < match.groups.size(); ++group) {
      if (match.groups[group] && match[group] != "/dev/null") paths.push_back(words(match[group], "/"));
    }
  }
  return paths;
}

/// Likeliest first: by how many of the paths then exist, as conda-build counts. Among equals, 1 for git's a/ and b/,
/// and otherwise the lowest.
std::vector<std::size_t> strip_levels(const std::vector<Strings>& paths, const fs::path& folder) {
  std::size_t shortest = paths.empty() ? 2 : paths.front().size();
  for (const auto& parts : paths)
    shortest = std::clamp<std::size_t>(parts.size(), 1, std::max<std::size_t>(shortest, 1));
  const bool git_style = std::ranges::all_of(
      paths, [](const Strings& parts) { return parts.size() > 1 && (parts.front() == "a" || parts.front() == "b"); });
  std::vector<std::size_t> levels;
  std::vector<std::ptrdiff_t> scores;
  for (std::size_t level = 0; level < shortest; ++level) {
    const auto existing = std::ranges::count_if(paths, [&](const Strings& parts) {
      std::error_code name_too_long;
      return fs::exists(folder / fmt::format("{}", fmt::join(parts | std::views::drop(level), "/")), name_too_long);
    });
    levels.push_back(level);
    scores.push_back(2 * existing + (git_style && level == 1 ? 1 : 0));
  }
  std::ranges::stable_sort(levels, std::greater{}, [&](std::size_t level) { return scores[level]; });
  return levels;
}

std::string with_crlf_hunks(std::string_view patch) {
  return Regex(R"((?m)^((?!--- |\+\+\+ )[-+ ].*)\n(?!\\))").replace(patch, "$1\r\n");
}

/// The patch as it was probably meant, then with each kind of line end that the sources may have.
Strings spellings(std::string patch) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (patch.starts_with(byte_order_mark)) patch.erase(0, byte_order_mark.size());
  if (!patch.ends_with('\n')) patch += '\n';
  const auto unix_style = replace_all(patch, "\r\n", "\n");
  const bool converted_by_editor = Regex(R"((?m)^\+\+\+ .*\r\n@@)").search(patch).has_value();
  Strings texts = {converted_by_editor ? unix_style : patch};
  for (const auto& text : {unix_style, with_crlf_hunks(unix_style)}) {
    if (!contains(texts, text)) texts.push_back(text);
  }
  return texts;
}

ProcessResult run_patch(const std::string& text, std::size_t level, const fs::path& folder, bool dry_run) {
  // Only git reads its binary patches. Without a repository it takes paths from the current folder.
  const bool binary = text.contains("\nGIT binary patch");
  Command command = binary ? git_command("/dev/null", {"apply", "--whitespace=nowarn"})
                           : Command{.arguments = {helper_program("patch"), "--binary", "--batch", "--forward",
                                                   "--no-backup-if-mismatch", "--reject-file=-"},
                                     .extra_environment = {{"LC_ALL", "C"}}};
  command.arguments.push_back(fmt::format("-p{}", level));
  if (dry_run) command.arguments.emplace_back(binary ? "--check" : "--dry-run");
  command.folder = folder;
  command.input = [&](const Sink& write) { write(text); };
  command.merge_output = true;
  return run(command);
}

/// A patch is never decoded, since its bytes must equal those of the sources.
std::string saving_hint(std::string_view patch) {
  if (patch.contains('\0')) return "it has NUL bytes, like the UTF-16 that PowerShell's > writes; save it as UTF-8";
  if (patch.contains('\r') && !patch.contains('\n')) return "its lines end in CR alone; save it with LF or CRLF";
  return "";
}

}  // namespace

fs::path existing_patch(const fs::path& patch) {
  if (!fs::is_regular_file(patch)) throw InputError(fmt::format("the patch {} does not exist", patch.string()));
  return patch;
}

void apply_patch(const std::string& contents, const fs::path& patch, const fs::path& folder, Reporter& reporter) {
  if (trim(contents).empty()) {
    reporter.warning({.file = patch.string()}, "the patch is empty");
    return;
  }
  const auto texts = spellings(contents);
  const auto levels = strip_levels(named_paths(texts.front()), folder);
  const auto [text, level] = [&] {
    for (const auto candidate_level : levels) {
      for (const auto& candidate : texts) {
        if (run_patch(candidate, candidate_level, folder, true).ok()) return std::pair(candidate, candidate_level);
      }
    }
    // A series that changes one file twice fails every dry run, and may still apply.
    return std::pair(texts.front(), levels.front());
  }();
  const auto result = run_patch(text, level, folder, false);
  if (!result.ok()) {
    throw InputError(fmt::format("{} does not apply:\n{}", patch.string(), trim(result.output)), saving_hint(contents));
  }
  reporter.detail(fmt::format("applied {} with -p{}\n{}", patch.filename().string(), level, trim(result.output)));
}

}  // namespace pkgbuild::source
