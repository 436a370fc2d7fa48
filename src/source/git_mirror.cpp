#include "git_mirror.hpp"

#include <algorithm>

#include "cache/hold.hpp"
#include "git_command.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/cache/store.hpp"
#include "submodules.hpp"
#include "url.hpp"

namespace pkgbuild::source {
namespace {

constexpr std::string_view default_branch_ref = "refs/pkgbuild/default";

bool is_full_hash(std::string_view revision) {
  return Regex("[0-9a-fA-F]{40}").full_match(revision).has_value();
}

/// Whether a server can be asked for it by name. A short hash or "main~2" needs the history.
bool is_fetchable(std::string_view revision) {
  return !Regex("[0-9a-fA-F]{7,39}|.*[~^:*].*").full_match(revision).has_value();
}

bool is_network_fault(std::string_view message) {
  static const Regex fault(
      "Could not resolve|Failed to connect|Could not connect|Connection (refused|reset|timed out)|early EOF|"
      "unexpected disconnect|Empty reply|returned error: (5..|429)");
  return fault.search(message).has_value();
}

/// A bare copy of a repository in the cache, locked while this object lives. It does not store the URL, which may
/// hold a password.
class Mirror {
 public:
  Mirror(std::string url, int depth, const FetchOptions& options, Reporter& reporter)
      : url_(std::move(url)),
        depth_(depth),
        options_(options),
        reporter_(reporter),
        folder_(fs::absolute(options.cache) / "git" / digest(fmt::format("{} {}", depth, redact(url_))).substr(0, 32)),
        lock_(cache::lock_entry(folder_)) {
    if (const auto path = local_path(url_); path && !fs::exists(*path)) {
      throw InputError(fmt::format("there is no git repository at {}", path->string()));
    }
    cache::hold_entry(folder_);
    if (!fs::exists(folder_)) create();
    fs::last_write_time(folder_, fs::file_time_type::clock::now());
  }

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] bool is_local() const { return local_path(url_).has_value(); }
  [[nodiscard]] bool is_reachable() const { return is_local() || !options_.offline; }

  void fetch_branches_and_tags(bool with_default_branch) const {
    Strings refspecs = {"+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"};
    if (with_default_branch) refspecs.push_back(fmt::format("+HEAD:{}", default_branch_ref));
    if (const auto result = fetch(refspecs); !result.ok()) throw_fetch_error(result);
  }

  /// For a shallow mirror, and for what no branch or tag leads to. False if the server does not have it.
  [[nodiscard]] bool fetch_one(const std::string& revision, const std::string& ref) const {
    const auto result = fetch({fmt::format("+{}:{}", revision, ref)});
    if (result.ok()) return true;
    if (!Regex("find remote ref|not our ref|unadvertised object|invalid refspec").search(result.error)) {
      throw_fetch_error(result);
    }
    return false;
  }

 private:
  /// git does not say why it could not write its configuration or a ref.
  void blame_full_disk(std::string_view message) const {
    if (is_disk_full(folder_.parent_path())) throw Failure(fmt::format("{} (No space left on device)", message));
  }

  void create() const {
    const fs::path fresh = folder_.string() + ".new";
    remove_tree(fresh);
    try {
      output_of(git_command(fresh, {"init", "--quiet", "--bare", "--template="}), "create a git mirror");
    } catch (const Failure& error) {
      blame_full_disk(error.what());
      throw;
    }
    write_file(fresh / "HEAD", fmt::format("ref: {}\n", default_branch_ref));
    fs::rename(fresh, folder_);
  }

  /// We hold the mirror's lock, so these were left by a git that was killed.
  void remove_leftovers() const {
    for (const auto& file : list_files(folder_)) {
      if (file.ends_with(".lock") || file.starts_with("objects/pack/tmp_")) fs::remove(folder_ / file);
    }
  }

  [[nodiscard]] ProcessResult fetch(const Strings& refspecs) const {
    remove_leftovers();
    reporter_.progress(fmt::format("fetching {}", redact(url_)), 0, 0);
    Strings arguments = {"fetch", "--quiet", "--prune", "--update-head-ok", "--no-write-fetch-head"};
    arguments.push_back(depth_ > 0 ? fmt::format("--depth={}", depth_) : "--update-shallow");
    append(arguments, {"--", local_path(url_).value_or(url_).string()});
    append(arguments, refspecs);
    return run(with_network(git_command(folder_, arguments), url_, options_.network));
  }

  [[noreturn]] void throw_fetch_error(const ProcessResult& result) const {
    const auto message = redact(fmt::format("cannot fetch {}: {}", url_, trim(result.error)));
    blame_full_disk(message);
    if (is_network_fault(result.error)) throw net::TransientError(message);
    throw Failure(message);
  }

  std::string url_;
  int depth_;
  const FetchOptions& options_;
  Reporter& reporter_;
  fs::path folder_;
  FileLock lock_;
};

std::optional<Commit> update_and_find(const Mirror& mirror, const std::string& revision, bool shallow) {
  const auto own_ref = "refs/pkgbuild/named/" + digest(revision).substr(0, 32);
  // A local repository is cheap to ask, and may have new tags that describe the commit.
  if (is_full_hash(revision) && (shallow || !mirror.is_local())) {
    if (auto commit = find_commit(mirror.folder(), revision)) return commit;
  }
  if (!shallow) {
    if (mirror.is_reachable()) mirror.fetch_branches_and_tags(revision.starts_with("HEAD"));
    if (auto commit = find_commit(mirror.folder(), revision)) return commit;
  }
  if (mirror.is_reachable() && !(is_fetchable(revision) && mirror.fetch_one(revision, own_ref))) return std::nullopt;
  return find_commit(mirror.folder(), own_ref);
}

/// The remote that has promised the objects which a partial clone lacks.
std::optional<std::string> promisor_of(const fs::path& repository) {
  const auto settings = ask_git(repository, {"config", "--local", "--get-regexp", "promisor$|partialclone$"});
  const auto match =
      Regex(R"((?m)^(?|remote\.(.+)\.promisor true|extensions\.partialclone (.+))$)").search(settings.value_or(""));
  return match ? std::optional((*match)[1]) : std::nullopt;
}

/// The git folder of a local partial clone. It cannot be mirrored, so it is read where it is.
std::optional<fs::path> partial_clone_at(const std::string& url) {
  const auto path = local_path(url);
  if (!path || !fs::is_directory(*path)) return std::nullopt;
  auto repository = fs::exists(*path / ".git") ? *path / ".git" : *path;
  return promisor_of(repository) ? std::optional(repository) : std::nullopt;
}

std::optional<Commit> find_revision(const GitSource& source, const std::string& revision, const FetchOptions& options,
                                    Reporter& reporter) {
  if (const auto clone = partial_clone_at(source.url)) return find_commit(*clone, revision);
  const bool shallow = source.depth > 0 && is_fetchable(revision);
  const Mirror mirror(source.url, shallow ? source.depth : 0, options, reporter);
  auto commit = update_and_find(mirror, revision, shallow);
  if (!commit && !mirror.is_reachable()) throw_not_cached(source.url);
  return commit;
}

Strings tags_by_version(const fs::path& repository) {
  Strings arguments;
  for (const char* suffix : {"-", ".dev", "dev", "a", "b", "rc"}) {
    append(arguments, {"-c", fmt::format("versionsort.suffix={}", suffix)});
  }
  append(arguments, {"for-each-ref", "--sort=-version:refname", "--format=%(refname:strip=2)", "refs/tags"});
  return lines(output_of(git_command(repository, arguments), "list tags"));
}

}  // namespace

std::optional<FileLock> lock_if_mirror(const Commit& commit, const FetchOptions& options) {
  if (!is_inside(commit.repository, fs::absolute(options.cache))) return std::nullopt;
  return cache::lock_entry(commit.repository, FileLock::Mode::shared);
}

void complete_partial_clone(const Commit& commit, const fs::path& copy, const FetchOptions& options) {
  const auto remote = promisor_of(commit.repository);
  if (!remote) return;
  const auto objects = ask_git(copy, {"rev-list", "--objects", "--missing=print", "--no-walk", commit.hash});
  std::string missing;
  for (const auto& line : lines(objects.value_or(""))) {
    if (line.starts_with('?')) missing += line.substr(1) + "\n";
  }
  if (missing.empty()) return;
  const auto url = ask_git(commit.repository, {"remote", "get-url", "--", *remote}).value_or(*remote);
  if (options.offline && !local_path(url)) throw_not_cached(url);
  auto fetch = git_command(copy, {"-c", "fetch.negotiationAlgorithm=noop", "fetch", "--quiet", "--no-tags",
                                  "--no-write-fetch-head", "--stdin", "--", url});
  fetch.input = [&](const Sink& write) { write(missing); };
  output_of(with_network(fetch, url, options.network),
            "fetch the files that the partial clone lacks from " + redact(url));
}

std::optional<Commit> find_commit(const fs::path& repository, const std::string& revision) {
  const auto answer = ask_git(
      repository, {"rev-list", "--max-count=1", "--timestamp", "--end-of-options", revision + "^{commit}", "--"});
  const auto fields = words(answer.value_or(""));
  if (fields.size() != 2) return std::nullopt;
  return Commit{.repository = repository, .hash = fields[1], .time = parse_integer(fields[0]).value_or(0)};
}

Commit resolve(const GitSource& source, const FetchOptions& options, Reporter& reporter) {
  constexpr std::string_view remote = "origin/";
  std::string revision = source.revision.empty() ? "HEAD" : source.revision;
  if (revision.starts_with(remote)) revision.erase(0, remote.size());

  auto commit = find_revision(source, revision, options, reporter);
  if (!commit) throw InputError(fmt::format("{} has no branch, tag or commit '{}'", redact(source.url), revision));
  if (!commit->hash.starts_with(lower(source.expected_commit))) {
    throw InputError(fmt::format("'{}' of {} is commit {}, but the recipe expects {}", revision, redact(source.url),
                                 commit->hash, source.expected_commit));
  }
  commit->submodule = [parent = *commit, source, options](const std::string& path) -> std::optional<Commit> {
    const auto submodules = submodules_of(parent, source);
    Reporter silent;
    return submodules.contains(path) ? std::optional(resolve(submodules.at(path), options, silent)) : std::nullopt;
  };
  return *commit;
}

Strings list_tags(const std::string& url, const FetchOptions& options, Reporter& reporter) {
  if (const auto clone = partial_clone_at(url)) return tags_by_version(*clone);
  const Mirror mirror(url, 0, options, reporter);
  if (mirror.is_reachable()) mirror.fetch_branches_and_tags(false);
  auto tags = tags_by_version(mirror.folder());
  if (tags.empty() && !mirror.is_reachable()) throw_not_cached(url);
  return tags;
}

}  // namespace pkgbuild::source
