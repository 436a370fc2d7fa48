#include "link_windows.hpp"

#include <algorithm>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "place.hpp"
#include "spec/entry_point.hpp"

namespace pkgbuild::env {
namespace {

class WindowsLinker {
 public:
  explicit WindowsLinker(const LinkRequest& request) : request_(request) {
    for (const fs::path known : {"Lib/site-packages", "Library/bin", "Library/include", "Library/lib", "Scripts"})
      std::ignore = first_spelling(known);
  }

  void link(const spec::Record& record, const fs::path& folder) {
    const Json entries = entries_by_path(folder);
    Strings files;
    for (const std::string& source : list_files(folder)) {
      if (source.starts_with("info/")) continue;
      const fs::path path = record.noarch == "python" ? installed_path(source) : source;
      const fs::path to = request_.prefix / files.emplace_back(first_spelling(path.parent_path()) / path.filename());
      fs::create_directories(to.parent_path());
      place_file(request_, entries[source], folder / source, to, Shebang::kept);
    }
    const Json link = fs::exists(folder / "info/link.json") ? Json::load(folder / "info/link.json") : Json();
    for (const std::string& text : link["noarch"]["entry_points"].strings()) {
      const spec::EntryPoint entry = spec::parse_entry_point(text);
      write_file(request_.prefix / files.emplace_back("Scripts/" + entry.command + "-script.py"), entry.script());
    }
    write_conda_meta(request_, record, folder, files);
  }

 private:
  /// Those of info/paths.json, but for binary files: conda replaces no prefix in a Windows binary.
  static Json entries_by_path(const fs::path& folder) {
    const Json listed = fs::exists(folder / "info/paths.json") ? Json::load(folder / "info/paths.json") : Json();
    Json entries;
    for (const Json& entry : listed["paths"].array()) {
      if (entry["file_mode"].string_or("") != "binary") entries.set(entry["_path"].string(), entry);
    }
    return entries;
  }

  static std::string installed_path(const std::string& source) {
    if (source.starts_with("site-packages/")) return "Lib/" + source;
    return source.starts_with("python-scripts/") ? "Scripts" + source.substr(source.find('/')) : source;
  }

  /// The folder in the letters that it was first seen with.
  fs::path first_spelling(const fs::path& folder) {
    if (folder.empty()) return {};
    const std::string key = lower(folder.native());
    if (!spellings_.contains(key)) spellings_[key] = first_spelling(folder.parent_path()) / folder.filename();
    return spellings_.at(key);
  }

  const LinkRequest& request_;
  std::map<std::string, fs::path> spellings_;
};

}  // namespace

bool is_microsoft_runtime(const spec::Record& record) {
  return record.subdir.starts_with("win-") &&
         contains({"ucrt", "vc14_runtime", "vcomp14", "vs2015_runtime"}, record.name);
}

bool is_for_windows(const Records& records, const fs::path& prefix) {
  return fs::exists(prefix / "python.exe") ||
         std::ranges::any_of(records, [](const spec::Record& record) { return record.subdir.starts_with("win-"); });
}

void link_for_windows(const LinkRequest& request) {
  WindowsLinker linker(request);
  for (const auto& [record, folder] : std::views::zip(request.records, request.folders)) {
    check_interrupt();
    linker.link(record, folder);
  }
}

}  // namespace pkgbuild::env
