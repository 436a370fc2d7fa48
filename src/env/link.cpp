#include "link.hpp"

#include <algorithm>
#include <set>

#include "pkgbuild/base/files.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "place.hpp"

namespace pkgbuild::env {
namespace {

class Linker {
 public:
  explicit Linker(const LinkRequest& request) : request_(request) {
    for (std::size_t index = 0; index < request.records.size(); ++index) waiting_[request.records[index].name] = index;
  }

  void link_with_dependencies(const std::string& name) {
    const auto waiting = waiting_.extract(name);
    if (waiting.empty()) return;
    const spec::Record& record = request_.records[waiting.mapped()];
    for (const std::string& needed : record.depends) link_with_dependencies(spec::name_of(needed));
    check_interrupt();
    if (!link(record, request_.folders[waiting.mapped()])) others.push_back(record);
  }

  Records others;

 private:
  bool link(const spec::Record& record, const fs::path& folder) {
    if (record.noarch == "python" || !fs::exists(folder / "info/paths.json")) return false;
    const Json listed = Json::load(folder / "info/paths.json");
    const auto is_unusual = [&](const Json& entry) {
      return entry["file_mode"].string_or("") == "binary" && entry.contains("prefix_placeholder") &&
             (entry["prefix_placeholder"].string_or("").size() < request_.seen_as.native().size() ||
              record.subdir.starts_with("win-"));
    };
    if (std::ranges::any_of(listed["paths"].array(), is_unusual)) return false;
    Strings files;
    for (const Json& entry : listed["paths"].array()) place(entry, folder, files.emplace_back(entry["_path"].string()));
    write_conda_meta(request_, record, folder, files);
    return true;
  }

  void place(const Json& entry, const fs::path& folder, const std::string& path) {
    const fs::path from = folder.native() + "/" + path;
    const fs::path to = request_.prefix.native() + "/" + path;
    const std::string type = entry["path_type"].string_or("");
    const std::string parent = type == "directory" ? to.native() : to.native().substr(0, to.native().rfind('/'));
    if (made_.insert(parent).second) fs::create_directories(parent);
    if (type != "directory") place_file(request_, entry, from, to, Shebang::shortened);
  }

  const LinkRequest& request_;
  std::map<std::string, std::size_t> waiting_;
  std::set<std::string> made_;
};

}  // namespace

Records link_plain_packages(const LinkRequest& request) {
  Linker linker(request);
  for (const spec::Record& record : request.records) linker.link_with_dependencies(record.name);
  return std::move(linker.others);
}

}  // namespace pkgbuild::env
