#include <algorithm>
#include <cstring>

#include "patterns.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/machine.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

/// Older recipes write this into files themselves, to have it replaced like the prefix.
constexpr std::string_view legacy_placeholder = "/opt/anaconda1anaconda2anaconda3";

/// Looks for a text in a stream that comes in pieces.
class Finder {
 public:
  explicit Finder(std::string_view text) : text_(text) {}

  void feed(std::string_view piece) {
    if (found_ || text_.empty()) return;
    tail_ += piece.substr(0, text_.size());
    found_ = occurs_in(tail_) || occurs_in(piece);
    if (piece.size() > text_.size()) tail_ = piece.substr(piece.size() - text_.size());
    tail_.erase(0, tail_.size() - std::min(tail_.size(), text_.size()));
  }

  [[nodiscard]] bool found() const { return found_; }

 private:
  [[nodiscard]] bool occurs_in(std::string_view bytes) const {
    return memmem(bytes.data(), bytes.size(), text_.data(), text_.size()) != nullptr;
  }

  std::string_view text_;
  /// The end of the stream so far, for a text that spans two pieces.
  std::string tail_;
  bool found_ = false;
};

/// For a file that embeds the prefix.
PrefixMode prefix_mode(const Rules& rules, const std::string& path, bool has_nul) {
  const auto listed = [&](const Strings& patterns) { return picks(rules.dialect, patterns, path); };
  // Replacing a text with one of another length would break bytecode.
  if (path.ends_with(".pyc") || listed(rules.ignore_prefix_files)) return PrefixMode::none;
  if (listed(rules.binary_has_prefix_files)) return PrefixMode::binary;
  if (listed(rules.has_prefix_files)) return PrefixMode::text;
  if (has_nul) return rules.detect_binary_files_with_prefix ? PrefixMode::binary : PrefixMode::none;
  // For conda-build, a list of text files is the whole list.
  const bool only_listed = rules.dialect == Dialect::conda_build && !rules.has_prefix_files.empty();
  return only_listed && !path.starts_with("python-scripts/") ? PrefixMode::none : PrefixMode::text;
}

void describe_file(const Request& request, Entry& entry) {
  Hasher hasher;
  Finder prefix(request.placeholder);
  Finder legacy(request.rules.dialect == Dialect::conda_build ? legacy_placeholder : "");
  bool has_nul = false;
  stream_file(request.destination / entry.path, [&](std::string_view piece) {
    hasher.update(piece);
    prefix.feed(piece);
    legacy.feed(piece);
    has_nul = has_nul || piece.contains('\0');
    entry.size += piece.size();
  });
  entry.sha256 = hasher.hex();
  if (prefix.found() || legacy.found()) entry.prefix = prefix_mode(request.rules, entry.path, has_nul);
  if (entry.prefix != PrefixMode::none) entry.placeholder = prefix.found() ? request.placeholder : legacy_placeholder;
}

/// The path below `root` of the file that a link leads to. Nothing of the machine outside `root` counts.
std::optional<std::string> file_behind(const fs::path& root, const std::string& link) {
  std::error_code dangling;
  const fs::path real_root = fs::canonical(root, dangling);
  const fs::path file = fs::canonical(root / link, dangling);
  if (dangling || !is_inside(file, real_root) || !fs::is_regular_file(file)) return std::nullopt;
  return file.lexically_relative(real_root).native();
}

void describe_link(const Request& request, const std::vector<Entry>& entries, Entry& link) {
  if (const auto own = file_behind(request.destination, link.path)) {
    const Entry& target = *std::ranges::lower_bound(entries, *own, {}, &Entry::path);
    link.sha256 = target.sha256;
    link.size = target.size;
  } else if (const auto hosts = file_behind(request.prefix, link.path)) {
    link.sha256 = digest_file(request.prefix / *hosts);
    link.size = fs::file_size(request.prefix / *hosts);
  } else {
    link.sha256 = digest("");
  }
}

void report_missing_prefixes(const Rules& rules, const std::vector<Entry>& entries, Reporter& reporter) {
  if (rules.dialect != Dialect::conda_build) return;
  Strings paths;
  for (const Entry& entry : entries) {
    const bool listed = picks(rules.dialect, rules.has_prefix_files, entry.path) ||
                        picks(rules.dialect, rules.binary_has_prefix_files, entry.path);
    if (listed && entry.prefix == PrefixMode::none) paths.push_back(entry.path);
  }
  if (paths.empty()) return;
  reporter.warning({}, fmt::format("the recipe says that the prefix is in {}, but it is not", first_few(paths)));
}

}  // namespace

std::vector<Entry> describe_files(const Request& request, Reporter& reporter) {
  std::vector<Entry> entries;
  for (std::string& path : list_files(request.destination)) entries.push_back({.path = std::move(path)});
  parallel_for(entries.size(), [&](std::size_t i) {
    Entry& entry = entries[i];
    entry.is_symlink = fs::is_symlink(request.destination / entry.path);
    entry.no_link = picks_by_name(request.rules.dialect, request.rules.no_link, entry.path);
    if (!entry.is_symlink) describe_file(request, entry);
  });
  for (Entry& entry : entries) {
    if (entry.is_symlink) describe_link(request, entries, entry);
  }
  report_missing_prefixes(request.rules, entries, reporter);
  return entries;
}

}  // namespace pkgbuild::payload
