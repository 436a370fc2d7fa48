#pragma once

#include "pkgbuild/source/git.hpp"

namespace pkgbuild::source {

/// Of the folder's files that the patterns match; without patterns, of all.
std::string digest_of_paths(PathSource folder, const Strings& patterns, const FetchOptions& options);

/// Names the repository and revision, without credentials.
std::string commit_key(const GitSource& git);

/// Asks each repository each question once, so that all who ask get the same answer, or the same error.
class Repositories {
 public:
  Repositories(FetchOptions options, Reporter& reporter) : options_(std::move(options)), reporter_(reporter) {}

  /// These two try again after a transient error, `retries` times.
  const Commit& commit(const GitSource& git, std::int64_t retries);
  const Strings& tags(const std::string& url, std::int64_t retries);

  /// Digests of the files that `patterns` cover, or of all.
  const std::string& tree_digest(const Commit& commit, const Strings& patterns);
  const std::string& folder_digest(const PathSource& folder, const Strings& patterns);

  /// The hashes that were looked up, by `commit_key`.
  [[nodiscard]] StringMap commits() const;

 private:
  void ask(const std::string& url, std::int64_t retries, const std::function<void()>& question);
  const std::string& digest_once(const std::string& source, const Strings& patterns,
                                 const std::function<std::string(const Strings&)>& digest_of);

  FetchOptions options_;
  Reporter& reporter_;
  std::map<std::string, Commit> commits_;
  std::map<std::string, Strings> tags_;
  StringMap digests_;
  /// By URL.
  std::map<std::string, std::exception_ptr> unreachable_;
};

}  // namespace pkgbuild::source
