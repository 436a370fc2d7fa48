#include "entry.hpp"

#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/regex.hpp"
#include "spec/wheel_metadata.hpp"

namespace pkgbuild::channel {
namespace {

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
  record.set("requires_python", spec::WheelMetadata::parse(package.metadata).first("requires-python"));
  record.set("metadata_sha256", digest(package.metadata));
  for (const auto& [key, value] : package.machines.object()) record.set(key, value);
  return record;
}

}  // namespace

IndexEntry entry_of(const Package& package) {
  return {.size = package.record.size,
          .record = (is_wheel(package.record) ? wheel_record(package) : conda_record(package)).dump(),
          .run_exports = package.run_exports.is_null() ? "{}" : package.run_exports.dump(),
          .declaration = package.declaration.is_null() ? "" : package.declaration.dump(),
          .metadata = package.metadata};
}

StoredFile stored_file_of(const IndexEntry& entry, const std::string& subdir, const std::string& name) {
  const Json record = Json::parse(entry.record, name);
  StoredFile file{.record = spec::record_from_json(record),
                  .labels = {std::string(main_label)},
                  .uploaded = entry.uploaded,
                  .declaration = entry.declaration.empty() ? Json() : Json::parse(entry.declaration, name),
                  .is_withdrawn = entry.is_removed || record["revoked"] == Json(true)};
  file.record.subdir = subdir;
  file.record.file_name = name;
  for (const auto& [extra, dependencies] : record["extra_depends"].object()) {
    append(file.record.depends, dependencies.strings());
  }
  return file;
}

std::string write_entry_cache(const IndexEntries& entries) {
  std::string rows;
  for (const auto& [name, entry] : entries) {
    rows.append(name).append("\t").append(entry.stamp).append("\t");
    rows.append(entry.record).append("\t").append(entry.run_exports).append("\t");
    rows.append(entry.declaration).append("\n");
  }
  return fmt::format("pkgbuild index cache 2 {}\n", digest(rows)) + rows;
}

IndexEntries read_entry_cache(std::string_view text) {
  // Version 1 lacks the last column.
  static const Regex known("pkgbuild index cache [12] (.*)");
  const auto heading = known.full_match(take(text, '\n'));
  if (!heading || (*heading)[1] != digest(text)) return {};
  IndexEntries entries;
  while (!text.empty()) {
    std::string_view row = take(text, '\n');
    IndexEntry& entry = entries.emplace_hint(entries.end(), take(row, '\t'), IndexEntry{})->second;
    entry.stamp = take(row, '\t');
    entry.record = take(row, '\t');
    entry.run_exports = take(row, '\t');
    entry.declaration = row;
  }
  return entries;
}

std::string note_key(const std::string& key) {
  const std::size_t name = key.rfind('/') + 1;
  return key.substr(0, name) + ".entries/" + key.substr(name) + ".txt";
}

std::string write_note(const IndexEntry& entry) {
  return join({"pkgbuild index entry 2", entry.record, entry.run_exports, entry.declaration, entry.metadata}, "\n");
}

std::optional<IndexEntry> read_note(std::string_view note, const std::string& sha256) {
  const std::string_view heading = take(note, '\n');
  if (heading != "pkgbuild index entry 1" && heading != "pkgbuild index entry 2") return std::nullopt;
  IndexEntry entry;
  entry.record = take(note, '\n');
  if (!note.contains('\n') || !entry.record.contains(fmt::format(R"("sha256":"{}")", sha256))) return std::nullopt;
  entry.run_exports = take(note, '\n');
  if (heading.ends_with('2')) entry.declaration = take(note, '\n');
  entry.metadata = note;
  return entry;
}

}  // namespace pkgbuild::channel
