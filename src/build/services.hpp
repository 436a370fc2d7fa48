#pragma once

#include "pkgbuild/build/build.hpp"
#include "recipe/snapshot.hpp"
#include "workspace/workspace.hpp"

namespace pkgbuild::build {

using workspace::Log;
using workspace::MountedFolder;
using workspace::Prefix;
using workspace::ScriptRun;
using workspace::Workspace;

/// Keeps the caches within PKGBUILD_CACHE_LIMIT, once a day.
void trim_caches(const Options& options);
source::FetchOptions fetch_options(const Options& options);
/// Makes the channel that a package lies in, if any, the output folder: its siblings and dependencies are likely there.
Options with_channel_of(const fs::path& package, Options options);

/// A build's options, the context of its workspaces, and the snapshots that the builds of one process share.
class Services : public workspace::Context {
 public:
  Services(Options options, Reporter& reporter);
  /// For another build, in the same cache.
  Services(const Services& other, Options options, Reporter& reporter);
  /// For a copy of this process, which may share nothing but the snapshots.
  [[nodiscard]] Services for_worker(Reporter& reporter) const;

  /// Its paths may be relative; those of `settings` are not.
  [[nodiscard]] const Options& options() const { return options_; }
  const source::Fetched& sources(const recipe::Job& job, Reporter& reporter);
  const recipe::Snapshot& recipe_files(const recipe::Job& job, const fs::path& source_folder);

 private:
  struct Snapshots {
    std::map<std::string, source::Fetched> sources;
    std::map<std::string, recipe::Snapshot> recipes;
  };

  Options options_;
  std::shared_ptr<Snapshots> snapshots_ = std::make_shared<Snapshots>();
};

}  // namespace pkgbuild::build
