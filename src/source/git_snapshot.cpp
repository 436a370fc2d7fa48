#include "git_snapshot.hpp"

#include <ranges>
#include <set>

#include "base/hard_links.hpp"
#include "git_command.hpp"
#include "git_mirror.hpp"
#include "large_files.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/json.hpp"
#include "pkgbuild/base/regex.hpp"
#include "snapshot_store.hpp"

namespace pkgbuild::source {
namespace {

/// All that git can tell a script.
struct GitState {
  /// The git folder that the objects are in, which linked work trees share.
  fs::path common_folder;
  /// Empty before the first commit.
  std::string commit;
  /// A full name; empty if HEAD is detached.
  std::string branch;
  /// Holds the short hash, whose length depends on the number of objects.
  std::string description;
  /// As the lines of packed-refs.
  std::string tags;
  std::string shallow;
  std::string origin;
  std::string exclude;
};

std::string text_if_present(const fs::path& file) {
  return fs::is_regular_file(file) ? read_file(file) : "";
}

GitState read_state(const fs::path& repository, const std::string& commit, const std::string& url) {
  const auto ask = [&](const Strings& arguments) {
    return output_of(git_command(repository, arguments), "read the repository " + repository.string());
  };
  GitState state{.common_folder = trim(ask({"rev-parse", "--path-format=absolute", "--git-common-dir"}), "\n"),
                 .commit = commit};
  if (!commit.empty()) state.description = trim(ask({"describe", "--tags", "--long", "--always", commit}));
  state.tags = ask({"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"});
  state.shallow = text_if_present(state.common_folder / "shallow");
  // A path would make the same project another on each machine.
  state.origin = url.contains(':') && !local_path(url) ? redact(url) : ".";
  return state;
}

StringMap parts_of(const GitState& state) {
  return {{"commit", state.commit},
          {"branch", state.branch},
          {"describe", state.description},
          {"tags", digest(state.tags)},
          {"git settings", digest(fmt::format("{}", Strings{state.shallow, state.origin, state.exclude}))}};
}

/// The repository's own, and those that it borrows from, as after `git clone --reference`.
std::vector<fs::path> object_folders(const fs::path& repository) {
  std::vector<fs::path> folders = {repository / "objects"};
  const auto counts = ask_git(repository, {"-c", "core.quotePath=false", "count-objects", "--verbose"});
  for (const auto& match : Regex("(?m)^alternate: (.+)").find_all(counts.value_or(""))) folders.emplace_back(match[1]);
  return folders;
}

/// False if a file went away meanwhile. Objects never change, so they are shared through hard links where the
/// filesystem allows it.
bool add_objects_once(const fs::path& folder, const fs::path& to, const std::optional<cache::Entry>& earlier) {
  static const Regex object(R"([0-9a-f]{2}/[0-9a-f]+|pack/(?!tmp_|\.tmp)[^/]+\.(pack|idx|rev|promisor))");
  const std::set<fs::path> parts(fs::directory_iterator(folder), {});
  bool is_complete = true;
  // "pack" sorts last, and git packs a loose object before it removes it.
  for (const fs::path& part : parts) {
    std::error_code gone;
    for (const fs::path& entry : std::vector<fs::path>(fs::directory_iterator(part, gone), {})) {
      const auto name = part.filename() / entry.filename();
      if (!object.full_match(name.native()) || fs::exists(to / name)) continue;
      fs::create_directories(to / part.filename());
      const auto file = fs::canonical(entry, gone);
      if (!gone && try_hard_link(file, to / name)) continue;
      if (earlier && try_hard_link(earlier->folder / "git/objects" / name, to / name)) continue;
      try {
        copy_entry(fs::canonical(entry), to / name);
      } catch (const std::runtime_error&) {
        if (fs::exists(fs::symlink_status(entry))) throw;
        is_complete = is_complete && part.filename() != "pack";
      }
    }
  }
  return is_complete;
}

/// After a large commit, git collects garbage in the background.
void add_objects(const GitState& state, const fs::path& to, const std::optional<cache::Entry>& earlier) {
  fs::create_directories(to);
  for (const auto& folder : object_folders(state.common_folder)) {
    while (!add_objects_once(folder, to, earlier)) check_interrupt();
  }
}

std::string config_of(const GitState& state) {
  constexpr std::size_t sha256_digits = 64;
  const bool is_sha256 = state.commit.size() == sha256_digits;
  // The time of change moves when a file is renamed into the work folder.
  auto config =
      fmt::format("[core]\nrepositoryformatversion = {}\nbare = false\ntrustctime = false\n", is_sha256 ? 1 : 0);
  if (const auto hash = Regex("[0-9a-f]+$").search(state.description)) {
    config += fmt::format("abbrev = {}\n", (*hash)[0].size());
  }
  if (is_sha256) config += "[extensions]\nobjectformat = sha256\n";
  return config + fmt::format("[submodule]\nactive = .\n[remote \"origin\"]\nurl = {}\n", Json(state.origin).dump());
}

/// `finish` gets the entry's folder, in which `git` is a repository without an index.
RepositorySnapshot store_state(const GitState& state, StringMap parts, const FetchOptions& options,
                               const std::function<void(const fs::path&)>& finish) {
  parts.merge(parts_of(state));
  const auto stored = digest(fmt::format("{}", parts));
  obtain_snapshot(stored, options, [&](const fs::path& data) {
    const auto folder = data / "git";
    const std::string subject = state.common_folder;
    add_objects(state, folder / "objects", find_snapshot(latest_snapshot(subject, options), options));
    fs::create_directories(folder / "refs/heads");
    write_file(folder / "config", config_of(state));
    write_file(folder / "packed-refs", state.tags);
    write_file(folder / "HEAD", (state.branch.empty() ? state.commit : "ref: " + state.branch) + "\n");
    if (!state.branch.empty() && !state.commit.empty()) write_file(folder / state.branch, state.commit + "\n");
    if (!state.shallow.empty()) write_file(folder / "shallow", state.shallow);
    if (!state.exclude.empty()) write_file(folder / "info/exclude", state.exclude);
    finish(data);
    note_latest_snapshot(subject, stored, options);
  });
  return {.digest = stored, .parts = std::move(parts)};
}

void feed_git(Command command, const std::string& input) {
  command.input = [&](const Sink& write) { write(input); };
  output_of(command, "write git's index");
}

std::string with_nuls(const Strings& paths) {
  std::string text;
  for (const auto& path : paths) text.append(path).push_back('\0');
  return text;
}

/// A file counts as changed only if the user's git said so. Others differ from the index because of a filter such as
/// LFS, converted line ends or a sparse checkout, or because the source leaves them out.
void match_dirtiness(const fs::path& folder, const std::string& changed_files) {
  output_of(isolated_command(folder, {"update-index", "-q", "--unmerged", "--ignore-missing", "--refresh"}),
            "refresh git's index");
  const auto paths = split(changed_files, '\0');
  const std::set<std::string> changed(paths.begin(), paths.end());
  auto differing =
      git_records(isolated_command(folder, {"diff-files", "--name-only", "-z", "--ignore-submodules=dirty"}),
                  "compare the sources with git's index");
  std::erase_if(differing, [&](const std::string& path) { return changed.contains(path); });
  if (differing.empty()) return;
  feed_git(isolated_command(folder, {"update-index", "--assume-unchanged", "-z", "--stdin"}), with_nuls(differing));
}

/// git leaves modes to the umask.
void set_plain_modes(const fs::path& folder) {
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_symlink()) continue;
    const auto mode = entry.status().permissions();
    const auto plain = static_cast<fs::perms>((mode & fs::perms::owner_exec) != fs::perms::none ? 0755 : 0644);
    if (mode != plain) fs::permissions(entry.path(), plain);
  }
}

void check_out(const fs::path& folder) {
  output_of(isolated_command(folder, {"reset", "--quiet", "--hard"}), "check out the sources");
}

}  // namespace

RepositorySnapshot store_work_tree(const WorkTree& tree, const FetchOptions& options) {
  const auto repository = tree.top / ".git";
  const auto head = find_commit(repository, "HEAD");
  auto state =
      read_state(repository, head ? head->hash : "", ask_git(repository, {"config", "remote.origin.url"}).value_or(""));
  state.branch = ask_git(repository, {"symbolic-ref", "--quiet", "HEAD"}).value_or("");
  state.exclude = Regex("(?m)^#.*\n").replace(text_if_present(state.common_folder / "info/exclude"), "");
  const auto index = output_of(work_tree_command(tree.top, {"ls-files", "--stage", "-z"}), "read git's index");
  const auto changed = with_nuls(tree.changed);
  return store_state(state, {{"index", digest(digest(index) + changed)}}, options, [&](const fs::path& data) {
    feed_git(git_command(data / "git", {"-c", "core.splitIndex=false", "update-index", "-z", "--index-info"}), index);
    write_file(data / "changed", changed);
  });
}

RepositorySnapshot store_commit(const Commit& commit, const std::string& url, std::optional<bool> lfs,
                                const FetchOptions& options, Reporter& reporter) {
  const auto lock = lock_if_mirror(commit, options);
  const bool pull = wants_large_files(commit, url, lfs, reporter);
  const StringMap parts = {{"large files", pull ? "pulled" : "not pulled"}};
  return store_state(read_state(commit.repository, commit.hash, url), parts, options, [&](const fs::path& data) {
    complete_partial_clone(commit, data / "git", options);
    if (!pull) return;
    const TemporaryFolder trial(cache::scratch_folder(options.cache));
    copy_tree(data / "git", trial / ".git", {.hard_links = true});
    check_out(trial.path());
    pull_large_files(trial.path(), url, data / "git", options);
  });
}

void restore_repositories(const std::map<fs::path, cache::Entry>& repositories) {
  for (const auto& [folder, entry] : repositories) {
    copy_tree(entry.folder / "git", folder / ".git");
    if (fs::exists(entry.folder / "changed")) continue;
    check_out(folder);
    if (fs::exists(folder / ".git/lfs")) check_out_large_files(folder);
    set_plain_modes(folder);
  }
  for (const auto& [folder, entry] : repositories) {
    if (fs::exists(entry.folder / "changed")) match_dirtiness(folder, read_file(entry.folder / "changed"));
  }
}

}  // namespace pkgbuild::source
