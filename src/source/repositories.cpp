#include "repositories.hpp"

#include "net/backoff.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "snapshot.hpp"

namespace pkgbuild::source {

std::string digest_of_paths(PathSource folder, const Strings& patterns, const FetchOptions& options) {
  if (!patterns.empty()) folder.include = patterns;
  return digest_files(folder, options);
}

std::string commit_key(const GitSource& git) {
  return fmt::format("{}#{}", redact(git.url), git.revision.empty() ? "HEAD" : git.revision);
}

void Repositories::ask(const std::string& url, std::int64_t retries, const std::function<void()>& question) {
  for (std::int64_t attempt = 1; !unreachable_.contains(url); ++attempt) {
    try {
      question();
      return;
    } catch (const net::TransientError& fault) {
      if (attempt > retries) {
        unreachable_[url] = std::current_exception();
      } else {
        reporter_.warning({}, fmt::format("{}; trying again", fault.what()));
        pause_for(net::pause_after(attempt));
      }
    }
  }
  std::rethrow_exception(unreachable_.at(url));
}

const Commit& Repositories::commit(const GitSource& git, std::int64_t retries) {
  const std::string key = commit_key(git);
  if (!commits_.contains(key)) ask(git.url, retries, [&] { commits_[key] = resolve(git, options_, reporter_); });
  return commits_.at(key);
}

const Strings& Repositories::tags(const std::string& url, std::int64_t retries) {
  if (!tags_.contains(url)) ask(url, retries, [&] { tags_[url] = list_tags(url, options_, reporter_); });
  return tags_.at(url);
}

/// A misspelt pattern would keep its cells from ever being built again.
const std::string& Repositories::digest_once(const std::string& source, const Strings& patterns,
                                             const std::function<std::string(const Strings&)>& digest_of) {
  const std::string key = fmt::format("{} {}", source, patterns);
  if (digests_.contains(key)) return digests_.at(key);
  const std::string of_nothing = patterns.empty() ? "" : digest_of({".git/nothing"});
  for (const std::string& pattern : patterns) {
    if (digest_of({pattern}) == of_nothing)
      reporter_.warning({}, fmt::format("paths: no source file matches '{}'", pattern));
  }
  return digests_[key] = digest_of(patterns);
}

const std::string& Repositories::tree_digest(const Commit& commit, const Strings& patterns) {
  return digest_once(commit.hash, patterns, [&](const Strings& wanted) { return source::tree_digest(commit, wanted); });
}

const std::string& Repositories::folder_digest(const PathSource& folder, const Strings& patterns) {
  const std::string source =
      fmt::format("{} {} {} {}", folder.path, folder.include, folder.exclude, folder.use_gitignore);
  return digest_once(source, patterns,
                     [&](const Strings& wanted) { return digest_of_paths(folder, wanted, options_); });
}

StringMap Repositories::commits() const {
  StringMap hashes;
  for (const auto& [key, commit] : commits_) hashes[key] = commit.hash;
  return hashes;
}

}  // namespace pkgbuild::source
