#include "large_files.hpp"

#include "git_command.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/cache/store.hpp"

namespace pkgbuild::source {
namespace {

Strings lfs_arguments(const Strings& more) {
  Strings arguments = {"-c", "filter.lfs.process=git-lfs filter-process", "-c", "filter.lfs.clean=git-lfs clean -- %f"};
  append(arguments, more);
  return arguments;
}

}  // namespace

bool wants_large_files(const Commit& commit, const std::string& url, std::optional<bool> lfs, Reporter& reporter) {
  if (!lfs.value_or(true)) return false;
  const Strings search = {"grep", "--quiet", "filter=lfs", commit.hash, "--", ":(top,glob)**/.gitattributes"};
  if (!lfs && !ask_git(commit.repository, search)) return false;
  if (ask_git(commit.repository, {"lfs", "version"})) return true;
  const auto message = fmt::format("{} keeps files in Git LFS, and git-lfs is not installed", redact(url));
  if (lfs) throw Failure(message, "install git-lfs");
  reporter.warning({}, message);
  return false;
}

void pull_large_files(const fs::path& folder, const std::string& url, const fs::path& repository,
                      const FetchOptions& options) {
  const auto local = local_path(url);
  if (options.offline && !local) throw Failure(fmt::format("the large files of {} need the network", redact(url)));
  const auto storage = fs::absolute(options.cache) / "git" / ("lfs-" + digest(redact(url)).substr(0, 32));
  const auto lock = cache::lock_entry(storage);
  fs::create_directories(storage / "objects");
  fs::last_write_time(storage, fs::file_time_type::clock::now());
  const auto remote = local ? "file://" + url_encode(local->string(), "/") : url;
  // Not the setting lfs.storage, under which a local remote would look for its own objects there too.
  remove_tree(folder / ".git/lfs");
  fs::create_directory_symlink(storage, folder / ".git/lfs");
  // With the user's configuration, which has the credentials.
  const auto pull =
      work_tree_command(folder, lfs_arguments({"-c", "remote.large.url=" + remote, "lfs", "fetch", "large"}));
  output_of(with_network(pull, url, options.network), "fetch the large files of " + redact(url));
  copy_tree(storage / "objects", repository / "lfs/objects", {.hard_links = true});
}

void check_out_large_files(const fs::path& folder) {
  output_of(isolated_command(folder, lfs_arguments({"lfs", "checkout"})), "check out the large files");
}

}  // namespace pkgbuild::source
