#include "info_parts.hpp"

namespace pkgbuild::pack {
namespace {

using payload::Entry;
using payload::PrefixMode;

std::string_view mode_name(PrefixMode mode) {
  return mode == PrefixMode::binary ? "binary" : "text";
}

Json to_json(const Entry& entry) {
  Json json = Json::Object{{"_path", entry.path},
                           {"path_type", entry.is_symlink ? "softlink" : "hardlink"},
                           {"sha256", entry.sha256},
                           {"size_in_bytes", entry.size}};
  if (entry.prefix != PrefixMode::none) {
    json.set("file_mode", mode_name(entry.prefix));
    json.set("prefix_placeholder", entry.placeholder);
  }
  if (entry.no_link) json.set("no_link", true);
  return json;
}

/// Readers of has_prefix split a line as a shell does.
std::string field(const std::string& text) {
  return text.contains(' ') ? fmt::format("\"{}\"", text) : text;
}

void write_older_lists(const std::vector<Entry>& entries, const fs::path& info) {
  std::string files;
  std::string has_prefix;
  std::string no_link;
  for (const Entry& entry : entries) {
    files += entry.path + "\n";
    if (entry.no_link) no_link += entry.path + "\n";
    if (entry.prefix != PrefixMode::none) {
      has_prefix += fmt::format("{} {} {}\n", field(entry.placeholder), mode_name(entry.prefix), field(entry.path));
    }
  }
  write_file(info / "files", files);
  if (!has_prefix.empty()) write_file(info / "has_prefix", has_prefix);
  if (!no_link.empty()) write_file(info / "no_link", no_link);
}

}  // namespace

void write_path_lists(const std::vector<Entry>& entries, payload::Dialect dialect, const fs::path& info) {
  Json::Array paths;
  paths.reserve(entries.size());
  for (const Entry& entry : entries) paths.push_back(to_json(entry));
  Json json = Json::Object{{"paths_version", 1}};
  json.set("paths", std::move(paths));
  write_file(info / "paths.json", json.dump(2));
  if (dialect == payload::Dialect::conda_build) write_older_lists(entries, info);
}

}  // namespace pkgbuild::pack
