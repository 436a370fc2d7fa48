#include "pkgbuild/cache/upkeep.hpp"
#include "base/file_status.hpp"

#include <algorithm>
#include <unordered_set>

#include "hold.hpp"
#include "host_scratch.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/cache/store.hpp"

namespace pkgbuild::cache {
namespace {

/// Kinds whose entries have no locks, cheapest to lose first. Nothing else is removed whole, so a cache folder that was
/// set by mistake to a folder with other things in it loses none of them.
const Strings unlocked_kinds{"solves", "last-keys", "stamps", "ccache", "steps", "packages"};
constexpr std::string_view use_lock = "in-use.lock";

std::vector<fs::path> folders_in(const fs::path& parent) {
  std::vector<fs::path> folders;
  std::error_code gone;
  for (const auto& entry : fs::directory_iterator(parent, gone)) {
    if (!entry.is_symlink() && entry.is_directory(gone)) folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

/// Other processes add and remove files meanwhile, so none is sure to be there.
std::uint64_t bytes_below(const fs::path& folder, std::unordered_set<std::uint64_t>& counted) {
  check_interrupt();
  std::uint64_t bytes = 0;
  std::error_code gone;
  for (fs::recursive_directory_iterator at(folder, gone), end; !gone && at != end; at.increment(gone)) {
    const auto status = file_status(at->path());
    if (status && status->type == fs::file_type::regular && counted.insert(status->inode).second) bytes += status->size;
  }
  return bytes;
}

std::uint64_t total_of(const std::vector<Usage>& usage) {
  std::uint64_t total = 0;
  for (const Usage& kind : usage) total += kind.bytes;
  return total;
}

struct Candidate {
  fs::file_time_type last_used;
  fs::path path;
  /// What removing it frees.
  std::uint64_t bytes = 0;
};

std::vector<Candidate> locked_entries_oldest_first(const fs::path& root) {
  std::unordered_set<std::uint64_t> counted;
  bytes_below(root / "packages", counted);
  std::vector<Candidate> entries;
  for (const fs::path& kind : folders_in(root)) {
    for (const fs::path& entry : folders_in(kind)) {
      std::error_code gone;
      if (!fs::exists(entry.string() + ".lock")) continue;
      entries.push_back({fs::last_write_time(entry, gone), entry, bytes_below(entry, counted)});
    }
  }
  std::ranges::sort(entries, {}, &Candidate::last_used);
  return entries;
}

/// For a kind whose files each stand alone, and may go at any time.
void trim_files(const fs::path& kind, std::uint64_t wanted) {
  std::vector<Candidate> files;
  std::error_code gone;
  for (const fs::path& folder : wanted == 0 ? std::vector<fs::path>() : folders_in(kind)) {
    for (const auto& file : fs::directory_iterator(folder, gone)) {
      const std::uint64_t bytes = file.file_size(gone);
      if (!gone && folder.filename().native().size() == 2)
        files.push_back({file.last_write_time(gone), file.path(), bytes});
    }
  }
  std::ranges::sort(files, {}, &Candidate::last_used);
  std::uint64_t freed = 0;
  for (const Candidate& file : files) {
    if (freed < wanted && fs::remove(file.path, gone)) freed += file.bytes;
  }
}

/// By a rename first, so that a kill leaves no half of it under its name.
void evict(const fs::path& root, const fs::path& folder) {
  const TemporaryFolder scratch(scratch_folder(root));
  std::error_code gone;
  fs::rename(folder, scratch / "evicted", gone);
}

void make_root(const fs::path& root) {
  if (std::error_code error; !fs::create_directories(root, error) && error) {
    throw Failure(
        fmt::format("cannot make the cache folder {}: {}", root.string(), error.message()),
        "point PKGBUILD_CACHE_DIR at a folder that you can write to, and PKGBUILD_SHARED_CACHE_DIR if you set it");
  }
}

}  // namespace

FileLock mark_in_use(const fs::path& root) {
  make_root(root);
  return FileLock(root / use_lock, FileLock::Mode::shared);
}

std::vector<Usage> measure(const fs::path& root) {
  std::vector<Usage> usage;
  std::unordered_set<std::uint64_t> counted;
  for (const fs::path& kind : folders_in(root)) usage.push_back({kind.filename(), bytes_below(kind, counted)});
  return usage;
}

std::uint64_t trim(const fs::path& root, std::uint64_t limit) {
  if (!fs::exists(root / use_lock)) return 0;
  const TemporaryFolder sweeps_abandoned_work(scratch_folder(root));
  sweep_host_scratch(root);
  const std::uint64_t before = total_of(measure(root));
  if (before <= limit) return 0;
  std::uint64_t size = before;
  for (const Candidate& entry : locked_entries_oldest_first(root)) {
    if (size <= limit && limit > 0) break;
    if (const auto lock = FileLock::try_lock(entry.path.string() + ".lock"); lock && !is_held(entry.path)) {
      evict(root, entry.path);
      size -= std::min(size, entry.bytes);
    }
  }
  trim_files(root / "steps", size - std::min(size, limit));
  if (const auto alone = FileLock::try_lock(root / use_lock)) {
    for (const std::string& kind : unlocked_kinds) {
      if (total_of(measure(root)) > limit) evict(root, root / kind);
    }
  }
  return before - std::min(before, total_of(measure(root)));
}

void trim_daily(const fs::path& root, std::uint64_t limit) {
  make_root(root);
  const fs::path stamp = root / "trimmed";
  const bool is_first = !fs::exists(stamp);
  if (!is_first && fs::file_time_type::clock::now() - fs::last_write_time(stamp) < std::chrono::days(1)) return;
  write_file(stamp, "");
  if (!is_first) trim(root, limit);
}

}  // namespace pkgbuild::cache
