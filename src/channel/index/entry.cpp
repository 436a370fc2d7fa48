#include "entry.hpp"

#include "../wheel_metadata.hpp"
#include "pkgbuild/base/digest.hpp"

namespace pkgbuild::channel {
namespace {

std::string cache_heading(std::string_view rows) {
  return fmt::format("pkgbuild index cache 1 {}\n", digest(rows));
}

/// Cuts `text` up to `separator` off, and returns it.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

Json conda_record(const Package& package) {
  Json record = package.index;
  // The keys that conda-index leaves out.
  for (const char* key : {"arch", "binstar", "has_prefix", "machine", "mtime", "operatingsystem", "platform",
                          "requires_features", "target-triplet", "ucs"}) {
    record.erase(key);
  }
  record.set("md5", package.record.md5);
  record.set("sha256", package.record.sha256);
  record.set("size", package.record.size);
  return record;
}

Json wheel_record(const Package& package) {
  Json record = spec::to_json(package.record);
  record.erase("fn");
  record.set("requires_python", WheelMetadata::parse(package.metadata).first("requires-python"));
  record.set("metadata_sha256", digest(package.metadata));
  return record;
}

}  // namespace

IndexEntry entry_of(const Package& package) {
  return {.size = package.record.size,
          .record = (is_wheel(package.record) ? wheel_record(package) : conda_record(package)).dump(),
          .run_exports = package.run_exports.is_null() ? "{}" : package.run_exports.dump(),
          .metadata = package.metadata};
}

std::string write_entry_cache(const IndexEntries& entries) {
  std::string rows;
  for (const auto& [name, entry] : entries) {
    rows.append(name).append("\t").append(entry.stamp).append("\t");
    rows.append(entry.record).append("\t").append(entry.run_exports).append("\n");
  }
  return cache_heading(rows) + rows;
}

IndexEntries read_entry_cache(std::string_view text) {
  const std::string heading = fmt::format("{}\n", take(text, '\n'));
  if (heading != cache_heading(text)) return {};
  IndexEntries entries;
  while (!text.empty()) {
    IndexEntry& entry = entries.emplace_hint(entries.end(), take(text, '\t'), IndexEntry{})->second;
    entry.stamp = take(text, '\t');
    entry.record = take(text, '\t');
    entry.run_exports = take(text, '\n');
  }
  return entries;
}

}  // namespace pkgbuild::channel
