#include "place.hpp"

#include <algorithm>
#include <functional>

#include "base/hard_links.hpp"
#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::env {
namespace {

/// Each string that holds the placeholder keeps its length, by zeros at its end.
std::string with_prefix_in_binary(std::string bytes, const std::string& placeholder, const std::string& prefix) {
  const std::boyer_moore_horspool_searcher searcher(placeholder.begin(), placeholder.end());
  for (auto at = bytes.begin(); (at = std::search(at, bytes.end(), searcher)) != bytes.end();) {
    const auto end = std::find(at, bytes.end(), '\0');
    std::string text = replace_all({at, end}, placeholder, prefix);
    text.resize(end - at);
    at = std::ranges::copy(text, at).out;
  }
  return bytes;
}

/// Older kernels cut a longer first line short, so installers have `env` find the interpreter.
std::string with_short_shebang(std::string text) {
  constexpr std::size_t longest = 127;
  const std::size_t start = text.find_first_not_of(' ', 2);
  if (!text.starts_with("#!") || std::min(text.find('\n'), text.size()) <= longest || start == std::string::npos ||
      text[start] != '/') {
    return text;
  }
  return text.replace(0, text.rfind('/', text.find_first_of(" \t\r\n", start)) + 1, "#!/usr/bin/env ");
}

}  // namespace

void place_file(const LinkRequest& request, const Json& entry, const fs::path& from, const fs::path& to,
                Shebang shebang) {
  const std::string placeholder = entry["prefix_placeholder"].string_or("");
  if (!placeholder.empty() && !fs::is_symlink(from)) {
    if (entry["file_mode"].string_or("") == "binary") {
      write_file(to, with_prefix_in_binary(read_file(from), placeholder, request.seen_as));
    } else {
      const std::string text = replace_all(read_file(from), placeholder, request.seen_as.native());
      write_file(to, shebang == Shebang::shortened ? with_short_shebang(text) : text);
    }
    fs::permissions(to, fs::status(from).permissions());
    return;
  }
  // A link fails on another filesystem, and where an earlier package has the same path.
  const bool may_link =
      !request.copy && entry["path_type"].string_or("") != "softlink" && entry["no_link"] != Json(true);
  if (may_link && try_hard_link(from, to)) return;
  if (!fs::is_directory(fs::symlink_status(to))) copy_entry(from, to);
}

void write_conda_meta(const LinkRequest& request, const spec::Record& record, const fs::path& folder,
                      const Strings& files) {
  Json description = Json::load(folder / "info/repodata_record.json");
  description.set("files", files).set("link", Json::Object{{"source", folder.string()}, {"type", 1}});
  write_file(request.prefix / "conda-meta" / (record.stem() + ".json"), description.dump(4));
}

}  // namespace pkgbuild::env
