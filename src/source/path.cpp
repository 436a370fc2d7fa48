#include "path.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "gitignore.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/globset.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/source/git.hpp"

namespace pkgbuild::source {
namespace {

fs::path existing_root(const PathSource& source) {
  if (!fs::exists(source.path)) throw InputError(fmt::format("the source {} does not exist", source.path.string()));
  return fs::canonical(source.path);
}

/// Finds the files, links and empty folders that a folder source consists of.
class Walk {
 public:
  Walk(const PathSource& source, const FetchOptions& options, bool with_git_folders)
      : source_(source),
        root_(existing_root(source)),
        with_git_folders_(with_git_folders),
        use_gitignore_(source.use_gitignore && checkout_around(root_)) {
    for (const auto& folder : options.ignored) left_out_.push_back(fs::weakly_canonical(fs::absolute(folder) / "."));
    if (!options.cache.empty()) left_out_.push_back(fs::weakly_canonical(fs::absolute(options.cache) / "."));
    if (use_gitignore_) rules_.add(root_ / ".git/info/exclude", {});
    visit({});
    std::ranges::sort(paths_);
  }

  [[nodiscard]] const fs::path& root() const { return root_; }
  [[nodiscard]] const Strings& paths() const { return paths_; }

 private:
  [[nodiscard]] bool is_left_out(const fs::path& folder) const {
    return std::ranges::any_of(left_out_, [&](const fs::path& other) { return folder / "" == other / ""; });
  }

  void visit(const fs::path& folder) {
    check_interrupt();
    if (use_gitignore_) rules_.add(root_ / folder / ".gitignore", folder);
    if (source_.use_condapackageignore) rules_.add(root_ / folder / ".condapackageignore", folder);
    for (const auto& entry : fs::directory_iterator(root_ / folder)) {
      const auto path = folder / entry.path().filename();
      const bool is_folder = !entry.is_symlink() && entry.is_directory();
      if ((path.filename() == ".git" && !with_git_folders_) || rules_.ignores(path, is_folder)) continue;
      if (is_folder && is_left_out(entry.path())) continue;
      if (is_folder && !fs::is_empty(entry.path())) {
        if (!globset_covers(source_.exclude, path.native())) visit(path);
      } else if (is_folder || entry.is_symlink() || entry.is_regular_file()) {
        if (globset_selects(source_.include, source_.exclude, path.native())) paths_.push_back(path.string());
      }
    }
  }

  const PathSource& source_;
  fs::path root_;
  bool with_git_folders_;
  bool use_gitignore_;
  std::vector<fs::path> left_out_;
  IgnoreRules rules_;
  Strings paths_;
};

/// The digests of files by their stamp: inode, size, and times of modification and change. No program can set the
/// last, so an edit that restores the size and the time is still seen.
class KnownDigests {
 public:
  explicit KnownDigests(fs::path file) : file_(std::move(file)) {
    if (!fs::exists(file_)) return;
    for (const auto& line : lines(read_file(file_))) {
      if (const auto fields = split(line, ' '); fields.size() == 2) before_[fields[0]] = fields[1];
    }
  }

  /// Safe to call from several threads.
  std::string digest_of(const fs::path& path, const struct stat& status) {
    const auto stamp = fmt::format("{}:{}:{}.{}:{}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec,
                                   status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    const auto known = before_.find(stamp);
    auto value = known != before_.end() ? known->second : digest_file(path);
    // A file this new could change again within the same tick of a coarse clock.
    if (status.st_ctim.tv_sec + 2 < started_) {
      const std::scoped_lock lock(mutex_);
      after_[stamp] = value;
    }
    return value;
  }

  void save() const {
    if (after_ == before_) return;
    std::string text;
    for (const auto& [stamp, value] : after_) text += fmt::format("{} {}\n", stamp, value);
    write_file(file_, text);
  }

 private:
  fs::path file_;
  UnixTime started_ = now();
  StringMap before_;
  StringMap after_;
  std::mutex mutex_;
};

std::string identify_entry(const fs::path& path, KnownDigests& known) {
  struct stat status{};
  if (::lstat(path.c_str(), &status) != 0) throw_errno("read", path);
  if (S_ISLNK(status.st_mode)) return "link " + fs::read_symlink(path).string();
  if (S_ISDIR(status.st_mode)) return "folder";
  return ((status.st_mode & S_IXUSR) != 0 ? "program " : "file ") + known.digest_of(path, status);
}

fs::path name_of_single_file(const PathSource& source) {
  return source.file_name.empty() ? source.path.filename() : fs::path(source.file_name).filename();
}

}  // namespace

Strings list_path(const PathSource& source, const FetchOptions& options) {
  return Walk(source, options, false).paths();
}

std::string fingerprint_path(const PathSource& source, const FetchOptions& options) {
  const auto root = existing_root(source);
  KnownDigests known(options.cache / "stamps" / digest(root.native()));
  if (!fs::is_directory(root))
    return fmt::format("{} {}", name_of_single_file(source).string(), identify_entry(root, known));

  const auto paths = list_path(source, options);
  Strings identities(paths.size());
  parallel_for(identities.size(), [&](std::size_t index) {
    identities[index] = paths[index] + '\0' + identify_entry(root / paths[index], known) + '\0';
  });
  known.save();
  return digest(join(identities, ""));
}

void copy_path(const PathSource& source, const fs::path& folder, const FetchOptions& options) {
  if (const auto root = existing_root(source); !fs::is_directory(root)) {
    copy_entry(root, folder / name_of_single_file(source));
    return;
  }
  const Walk walk(source, options, true);
  for (const auto& path : walk.paths()) {
    check_interrupt();
    if (fs::is_directory(fs::symlink_status(walk.root() / path))) {
      fs::create_directories(folder / path);
    } else {
      copy_entry(walk.root() / path, folder / path);
    }
  }
}

}  // namespace pkgbuild::source
