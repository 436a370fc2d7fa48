#pragma once

#include <variant>

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/process.hpp"
#include "pkgbuild/net/download.hpp"

namespace pkgbuild::source {

/// Expected digests, in hexadecimal.
using Digests = std::map<Algorithm, std::string>;

struct PathSource {
  /// Absolute. A folder, or one file.
  fs::path path;
  /// recipe.yaml's options; meta.yaml copies everything.
  bool use_gitignore = false;
  Strings include;
  Strings exclude;
  std::string file_name;
  bool use_condapackageignore = false;
};

struct UrlSource {
  /// Mirrors, tried in order. An absolute path serves as well.
  Strings urls;
  Digests checksums;
  std::string file_name;
  /// False where recipe.yaml names the file.
  bool unpack = true;
  /// Whether an archive's only top folder is replaced by its contents.
  bool hoist = true;
};

struct GitSource {
  /// A URL or an absolute path.
  std::string url;
  /// A branch, tag or commit; empty for the default branch.
  std::string revision;
  int depth = -1;
  bool submodules = true;
  /// Without a value, large files are fetched if git-lfs is installed.
  std::optional<bool> lfs;
  /// What `revision` must resolve to.
  std::string expected_commit;
};

struct Source {
  std::variant<PathSource, UrlSource, GitSource> origin;
  /// Relative to the work folder.
  fs::path folder;
  /// Absolute; a relative one is part of the sources, below `folder`.
  std::vector<fs::path> patches;
  Location where;
  /// CEP 19's digests of the unpacked files, before patching, and the paths that they leave out.
  Digests content_digests;
  Strings content_digest_skip;
  /// Patterns that pick among the files of a download or a checkout, before patching.
  Strings include;
  Strings exclude;
};

struct FetchOptions {
  /// Downloads and git mirrors are kept below it.
  fs::path cache;
  net::Settings network;
  /// Use only what is cached or local, and throw Failure if that is not enough.
  bool offline = false;
  /// Folders that a path source leaves out: the output folder and the cache.
  std::vector<fs::path> ignored;
};

struct Fetched {
  /// Changes whenever the sources' contents or patches do.
  std::string fingerprint;
  /// Of the newest git commit among the sources.
  std::optional<UnixTime> commit_time;
  /// The sources with each branch and each download fixed to what was fingerprinted. Lay out these.
  std::vector<Source> pinned;
};

/// Brings the sources into the cache and identifies them, without unpacking anything.
Fetched fetch(const std::vector<Source>& sources, const FetchOptions& options, Reporter& reporter);

/// Fetches, unpacks and patches the sources into `work`. No source is written to.
void lay_out(const std::vector<Source>& sources, const fs::path& work, const FetchOptions& options, Reporter& reporter);

/// The sorted files, links and empty folders that a folder gives as a source, without those of .git.
Strings list_path(const PathSource& source, const FetchOptions& options);

/// conda-build's GIT_DESCRIBE_TAG, GIT_FULL_HASH and the like; empty if `checkout` is no git repository.
Environment git_variables(const fs::path& checkout);

}  // namespace pkgbuild::source
