#include "file_snapshot.hpp"

#include <unordered_map>
#include <unordered_set>

#include "base/hard_links.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/base/tree_stamp.hpp"
#include "snapshot_store.hpp"

namespace pkgbuild::source {
namespace {

/// A file that changed just now could change again within the same tick of a coarse clock, and keep its status.
bool has_settled(const FileStatus& status, UnixTime started) {
  return (status.changed / 1'000'000'000) + 2 < started;
}

/// The digest of each regular file, in the tree's order. The cache remembers digests by inode, size, and times of
/// modification and change. No program can set the last, so an edit that restores the size and the time is still seen.
Strings contents_of(const FileTree& tree, const FetchOptions& options) {
  const auto memo = options.cache / "stamps" / digest("2 " + tree.subject);
  const auto before = fs::exists(memo) ? read_file(memo) : "";
  const std::size_t digest_size = digest("").size();
  std::unordered_map<std::string_view, std::string_view> known(tree.entries.size());
  for (std::size_t start = 0, end = 0; (end = before.find('\n', start)) != std::string::npos; start = end + 1) {
    const auto line = std::string_view(before).substr(start, end - start);
    if (line.size() > digest_size) known.emplace(line.substr(digest_size), line.substr(0, digest_size));
  }

  Strings stamps(tree.entries.size());
  Strings contents(tree.entries.size());
  parallel_for(contents.size(), [&](std::size_t index) {
    const TreeEntry& entry = tree.entries[index];
    const FileStatus& status = entry.status;
    if (status.type != fs::file_type::regular) return;
    auto stamp = fmt::format(" {:x} {:x} {:x} {:x}", status.inode, status.size, status.modified, status.changed);
    const auto found = known.find(stamp);
    contents[index] = found != known.end() ? std::string(found->second) : digest_file(entry.origin);
    if (has_settled(status, tree.scanned)) stamps[index] = std::move(stamp);
  });

  std::string after;
  for (std::size_t index = 0; index < stamps.size(); ++index) {
    if (!stamps[index].empty()) after.append(contents[index]).append(stamps[index]).push_back('\n');
  }
  if (after != before) write_file(memo, after);
  return contents;
}

/// All that a snapshot's digest covers of one entry. No path holds two slashes in a row.
std::string record_of(const TreeEntry& entry, const std::string& contents) {
  if (entry.status.type == fs::file_type::directory) return entry.path + "//folder";
  if (entry.status.type == fs::file_type::symlink) return entry.path + "//link " + entry.link;
  return fmt::format("{}//{:o} {}", entry.path, entry.status.mode, contents);
}

std::string manifest_of(const FileTree& tree, const Strings& contents) {
  std::string manifest;
  for (std::size_t index = 0; index < contents.size(); ++index) {
    manifest.append(record_of(tree.entries[index], contents[index])).push_back('\0');
  }
  return manifest;
}

/// Fills a folder with a tree's files, taking those that an earlier snapshot has from there.
class TreeCopier {
 public:
  TreeCopier(fs::path folder, std::optional<cache::Entry> earlier, UnixTime scanned)
      : folder_(std::move(folder)), earlier_(std::move(earlier)), scanned_(scanned) {
    if (!earlier_) return;
    for (auto& record : split(read_file(earlier_->folder / "manifest"), '\0')) records_.insert(std::move(record));
  }

  /// Corrects `entry` and `contents` to what was copied.
  void copy(TreeEntry& entry, std::string& contents) const {
    const auto target = folder_ / entry.path;
    fs::create_directories(entry.status.type == fs::file_type::directory ? target : target.parent_path());
    if (entry.status.type == fs::file_type::symlink) fs::create_symlink(entry.link, target);
    if (entry.status.type != fs::file_type::regular || link_to_earlier(entry, contents, target)) return;
    copy_entry(entry.origin, target);
    if (has_settled(entry.status, scanned_) && file_status(entry.origin) == entry.status) return;
    const auto copied = file_status(target);
    if (!copied || copied->type != fs::file_type::regular) {
      throw Failure(fmt::format("{} was replaced while it was being read", entry.origin), "run the command again");
    }
    entry.status.mode = copied->mode;
    contents = digest_file(target);
  }

 private:
  [[nodiscard]] bool link_to_earlier(const TreeEntry& entry, const std::string& contents, const fs::path& to) const {
    if (!earlier_ || !records_.contains(record_of(entry, contents))) return false;
    const auto file = folder_of_files(*earlier_) / entry.path;
    // make compares times, so a file that was touched must not keep its old one.
    const auto status = file_status(file);
    return status && status->modified == entry.status.modified && try_hard_link(file, to);
  }

  fs::path folder_;
  std::optional<cache::Entry> earlier_;
  UnixTime scanned_;
  std::unordered_set<std::string> records_;
};

}  // namespace

std::string digest_of_files(const FileTree& tree, const FetchOptions& options) {
  return digest(manifest_of(tree, contents_of(tree, options)));
}

std::string store_files(const FileTree& tree, const FetchOptions& options) {
  auto contents = contents_of(tree, options);
  if (auto known = digest(manifest_of(tree, contents)); find_snapshot(known, options)) return known;

  const TemporaryFolder scratch(cache::scratch_folder(options.cache));
  fs::create_directory(scratch / "files");
  const TreeCopier copier(scratch / "files", find_files(latest_snapshot(tree.subject, options), options), tree.scanned);
  FileTree copied = tree;
  for (std::size_t index = 0; index < contents.size(); ++index) {
    check_interrupt();
    copier.copy(copied.entries[index], contents[index]);
  }
  const auto manifest = manifest_of(copied, contents);
  auto stored = digest(manifest);
  obtain_snapshot(stored, options, [&](const fs::path& data) {
    fs::rename(scratch / "files", data / "files");
    write_file(data / "manifest", manifest);
    stamp_tree(data, data.parent_path() / "stamp");
  });
  note_latest_snapshot(tree.subject, stored, options);
  return stored;
}

std::optional<cache::Entry> find_files(const std::string& digest, const FetchOptions& options) {
  auto entry = find_snapshot(digest, options);
  if (!entry || !has_tree_changed(entry->folder, entry->folder.parent_path() / "stamp")) return entry;
  discard_snapshot(digest, options);
  return std::nullopt;
}

fs::path folder_of_files(const cache::Entry& files) {
  return files.folder / "files";
}

void copy_files(const cache::Entry& files, const fs::path& to) {
  copy_tree(folder_of_files(files), to);
  // The digest does not cover the modes of folders, which would otherwise follow the umask.
  for (const auto& entry : fs::recursive_directory_iterator(folder_of_files(files))) {
    if (entry.is_symlink() || !entry.is_directory()) continue;
    fs::permissions(to / entry.path().lexically_relative(folder_of_files(files)), static_cast<fs::perms>(0755));
  }
}

}  // namespace pkgbuild::source
