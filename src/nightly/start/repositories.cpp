#include "repositories.hpp"

#include "../origin.hpp"
#include "../retry.hpp"
#include "pkgbuild/base/interrupt.hpp"

namespace pkgbuild::nightly {

void Repositories::ask(const std::string& url, std::int64_t retries, const std::function<void()>& question) {
  for (std::int64_t attempt = 1; !unreachable_.contains(url); ++attempt) {
    try {
      question();
      return;
    } catch (const net::PassingFault& fault) {
      if (attempt > retries) {
        unreachable_[url] = std::current_exception();
      } else {
        reporter_.warning({}, fmt::format("{}; trying again", fault.what()));
        pause_for(pause_after(attempt));
      }
    }
  }
  std::rethrow_exception(unreachable_.at(url));
}

const source::Commit& Repositories::commit(const source::GitSource& git, std::int64_t retries) {
  const std::string key = commit_key(git);
  if (!commits_.contains(key))
    ask(git.url, retries, [&] { commits_[key] = source::resolve(git, options_, reporter_); });
  return commits_.at(key);
}

const Strings& Repositories::tags(const std::string& url, std::int64_t retries) {
  if (!tags_.contains(url)) ask(url, retries, [&] { tags_[url] = source::list_tags(url, options_, reporter_); });
  return tags_.at(url);
}

const std::string& Repositories::tree_digest(const source::Commit& commit, const Strings& patterns) {
  const std::string key = fmt::format("{} {}", commit.hash, patterns);
  if (!digests_.contains(key)) digests_[key] = source::tree_digest(commit, patterns);
  return digests_.at(key);
}

const std::string& Repositories::folder_digest(source::PathSource folder, const Strings& patterns) {
  if (!patterns.empty()) folder.include = patterns;
  const std::string key = fmt::format("{} {} {} {}", folder.path, folder.include, folder.exclude, folder.use_gitignore);
  if (!digests_.contains(key)) digests_[key] = source::fetch({{.origin = folder}}, options_, reporter_).fingerprint;
  return digests_.at(key);
}

StringMap Repositories::commits() const {
  StringMap hashes;
  for (const auto& [key, commit] : commits_) hashes[key] = commit.hash;
  return hashes;
}

}  // namespace pkgbuild::nightly
