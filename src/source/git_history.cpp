#include <algorithm>

#include "git_command.hpp"
#include "git_mirror.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/globset.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::source {
namespace {

/// Groups: the tag, the distance, and "g" with the short hash.
std::optional<Regex::Match> long_description(const Commit& commit, const std::string& tag_pattern) {
  const auto answer =
      ask_git(commit.repository, {"describe", "--tags", "--long", "--match=" + tag_pattern, commit.hash});
  return Regex(R"((.+)-(\d+)-(g[0-9a-f]+))").full_match(answer.value_or(""));
}

/// As conda-build has it: a leading "v" stays, and a tag such as "rel-1.0" gives "None".
std::string pep440_version(const std::string& tag, const std::string& distance, const std::string& short_hash) {
  const auto version = Regex("[-_azA-Z]*([a-zA-Z0-9.]+)").full_match(tag);
  if (!version) return "None";
  return distance == "0" ? (*version)[1] : fmt::format("{}.post{}+{}", (*version)[1], distance, short_hash.substr(1));
}

/// Whether a pattern could match a path below `folder`, going by the text before its first wildcard.
bool may_match_below(const Strings& patterns, const std::string& folder) {
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    if (pattern.starts_with("./")) pattern.remove_prefix(2);
    const auto start = pattern.substr(0, pattern.find_first_of("*?[{"));
    return pattern == "." || start.starts_with(folder) || folder.starts_with(start);
  });
}

void add_tree(Hasher& hasher, const Commit& commit, const std::string& prefix, const Strings& patterns) {
  const auto listing = git_command(commit.repository, {"ls-tree", "--full-tree", "-r", "-z", commit.hash});
  for (const auto& entry : git_records(listing, "list a commit's files")) {
    const auto tab = entry.find('\t');
    const auto name = entry.substr(tab + 1);
    const auto path = prefix + name;
    const bool look_inside = entry.starts_with("160000") && commit.submodule && may_match_below(patterns, path + "/");
    if (const auto submodule = look_inside ? commit.submodule(name) : std::nullopt) {
      add_tree(hasher, *submodule, path + "/", patterns);
    } else if (globset_selects(patterns, {}, path)) {
      hasher.update(entry.substr(0, tab + 1)).update(path).update("\n");
    }
  }
}

/// Submodules are looked up in their checkouts.
std::optional<Commit> commit_of_checkout(const fs::path& checkout, const std::string& revision) {
  auto commit = fs::exists(checkout / ".git") ? find_commit(checkout / ".git", revision) : std::nullopt;
  if (!commit) return std::nullopt;
  commit->submodule = [checkout, hash = commit->hash](const std::string& path) {
    const auto recorded = ask_git(checkout / ".git", {"rev-parse", fmt::format("{}:{}", hash, path)});
    return recorded ? commit_of_checkout(checkout / path, *recorded) : std::nullopt;
  };
  return commit;
}

}  // namespace

std::optional<Commit> head_of(const fs::path& checkout) {
  return commit_of_checkout(checkout, "HEAD");
}

std::optional<Checkout> checkout_around(const fs::path& folder) {
  for (auto top = real_path(folder);; top = top.parent_path()) {
    if (fs::exists(top / ".git")) {
      return Checkout{.top = top, .branch = ask_git(top / ".git", {"symbolic-ref", "--short", "HEAD"}).value_or("")};
    }
    if (top == top.root_path()) return std::nullopt;
  }
}

std::optional<Description> describe_commit(const Commit& commit, const std::string& tag_pattern) {
  const auto parts = long_description(commit, tag_pattern);
  if (!parts) return std::nullopt;
  return Description{.tag = (*parts)[1], .distance = parse_integer((*parts)[2]).value_or(0)};
}

std::string tree_digest(const Commit& commit, const Strings& patterns) {
  Hasher hasher;
  add_tree(hasher, commit, "", patterns);
  return hasher.hex();
}

std::optional<std::string> file_at(const Commit& commit, const fs::path& path) {
  const auto name = path.lexically_normal().string();
  const auto entry =
      words(ask_git(commit.repository, {"ls-tree", "--full-tree", commit.hash, "--", name}).value_or(""));
  if (entry.size() < 3 || !entry[0].starts_with("100")) return std::nullopt;
  return output_of(git_command(commit.repository, {"cat-file", "blob", entry[2]}), "read " + name);
}

Environment git_variables(const Commit& commit) {
  Environment variables = {{"GIT_FULL_HASH", commit.hash}};
  if (const auto parts = long_description(commit, "*")) {
    variables["GIT_DESCRIBE_TAG"] = (*parts)[1];
    variables["GIT_DESCRIBE_NUMBER"] = (*parts)[2];
    variables["GIT_DESCRIBE_HASH"] = (*parts)[3];
    variables["GIT_DESCRIBE_TAG_PEP440"] = pep440_version((*parts)[1], (*parts)[2], (*parts)[3]);
    variables["GIT_BUILD_STR"] = fmt::format("{}_{}", (*parts)[2], (*parts)[3]);
  } else {
    variables["GIT_DESCRIBE_HASH"] =
        "g" + ask_git(commit.repository, {"rev-parse", "--short", commit.hash}).value_or("");
  }
  return variables;
}

Environment git_variables(const fs::path& checkout) {
  const auto head = head_of(checkout);
  return head ? git_variables(*head) : Environment{};
}

}  // namespace pkgbuild::source
