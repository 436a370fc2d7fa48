#include "git_checkout.hpp"

#include "git_command.hpp"
#include "git_mirror.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cache/store.hpp"

namespace pkgbuild::source {
namespace {

/// The settings of each submodule in .gitmodules, by its name.
std::map<std::string, StringMap> declared_submodules(const Commit& commit) {
  const auto listing =
      ask_git(commit.repository, {"config", "--null", "--list", "--blob", commit.hash + ":.gitmodules"});
  std::map<std::string, StringMap> submodules;
  for (const auto& setting : split(listing.value_or(""), '\0')) {
    const auto newline = setting.find('\n');
    const auto dot = setting.rfind('.', newline);
    if (newline == std::string::npos || dot == std::string::npos) continue;
    submodules[setting.substr(0, dot)][setting.substr(dot + 1, newline - dot - 1)] = setting.substr(newline + 1);
  }
  return submodules;
}

/// Empty for an entry of .gitmodules that the commit no longer has.
std::string submodule_commit(const Commit& commit, const std::string& path) {
  const auto entry =
      words(ask_git(commit.repository, {"ls-tree", "--full-tree", commit.hash, "--", path}).value_or(""));
  return entry.size() >= 3 && entry[1] == "commit" ? entry[2] : "";
}

std::string join_url(std::string base, std::string_view relative) {
  while (base.ends_with('/')) base.pop_back();
  char separator = '/';
  while (relative.starts_with("./") || relative.starts_with("../")) {
    if (const auto cut = base.find_last_of("/:"); relative.starts_with("../") && cut != std::string::npos) {
      separator = base[cut];
      base.erase(cut);
    }
    relative.remove_prefix(relative.find('/') + 1);
  }
  return fmt::format("{}{}{}", base, separator, relative);
}

std::string submodule_url(const GitTree& parent, const std::string& declared, const std::string& path,
                          const std::string& hash) {
  const auto local_parent = local_path(parent.url);
  // The user's own checkout needs no network, and has commits that were never pushed.
  if (local_parent && find_commit(*local_parent / path / ".git", hash)) return (*local_parent / path).string();
  auto url = declared.starts_with('.') ? join_url(parent.url, declared) : declared;
  if (!local_parent && (local_path(url) || !url.contains(':'))) {
    throw InputError(fmt::format("submodule '{}' of {} names the local path {}", path, redact(parent.url), url));
  }
  return url;
}

void pull_large_files(const GitTree& tree, bool required, const fs::path& folder, const FetchOptions& options,
                      Reporter& reporter) {
  if (!required && !file_at(tree.commit, ".gitattributes").value_or("").contains("filter=lfs")) return;
  if (!ask_git(folder / ".git", {"lfs", "version"})) {
    const auto message = fmt::format("{} keeps files in Git LFS, and git-lfs is not installed", redact(tree.url));
    if (required) throw Failure(message, "install git-lfs");
    reporter.warning({}, message);
    return;
  }
  const auto local = local_path(tree.url);
  if (options.offline && !local) throw Failure(fmt::format("the large files of {} need the network", redact(tree.url)));
  auto pull = git_command(
      folder / ".git", {"-c", "remote.large.url=" + (local ? "file://" + url_encode(local->string(), "/") : tree.url),
                        "-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.clean=git-lfs clean -- %f",
                        "lfs", "pull", "large"});
  pull.folder = folder;
  output_of(with_network(pull, options.network), "fetch the large files of " + redact(tree.url));
}

}  // namespace

GitTree fetch_git(const GitSource& source, const FetchOptions& options, Reporter& reporter) {
  GitTree tree{.url = source.url, .commit = resolve(source, options, reporter)};
  if (!source.submodules) return tree;
  for (const auto& [name, settings] : declared_submodules(tree.commit)) {
    const auto path = value_or(settings, "path");
    const auto hash = submodule_commit(tree.commit, path);
    if (hash.empty() || value_or(settings, "update") == "none") continue;
    const auto url = submodule_url(tree, value_or(settings, "url"), path, hash);
    tree.submodules.push_back(fetch_git({.url = url, .revision = hash, .depth = source.depth}, options, reporter));
    tree.submodules.back().path = path;
  }
  return tree;
}

void check_out(const GitTree& tree, std::optional<bool> lfs, const fs::path& folder, const FetchOptions& options,
               Reporter& reporter) {
  const auto repository = folder / ".git";
  {
    const auto lock = cache::lock_entry(tree.commit.repository, FileLock::Mode::shared);
    copy_tree(tree.commit.repository, repository,
              {.skip = [](const fs::path& path) { return path.extension() == ".lock"; }});
  }
  write_file(repository / "HEAD", tree.commit.hash + "\n");
  for (const Strings& arguments :
       {Strings{"config", "core.bare", "false"}, Strings{"config", "remote.origin.url", redact(tree.url)},
        Strings{"reset", "--quiet", "--hard"}}) {
    auto command = git_command(repository, arguments);
    command.extra_environment["GIT_WORK_TREE"] = fs::absolute(folder).string();
    output_of(command, "check out " + redact(tree.url));
  }
  if (lfs.value_or(true)) pull_large_files(tree, lfs.has_value(), folder, options, reporter);
  for (const auto& submodule : tree.submodules) check_out(submodule, lfs, folder / submodule.path, options, reporter);
}

}  // namespace pkgbuild::source
