#include "info_parts.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/globset.hpp"

namespace pkgbuild::pack {
namespace {

/// Copies a file, or the files of a folder. A link would dangle in the package, so its contents are copied.
void copy_contents(const fs::path& from, const fs::path& to) {
  if (!fs::is_directory(from)) {
    write_file(to, read_file(from));
    return;
  }
  for (const std::string& path : list_files(from)) {
    if (fs::is_regular_file(from / path)) write_file(to / path, read_file(from / path));
  }
}

/// Whether a name, appended to a folder, stays in it.
bool stays_inside(const std::string& name) {
  return is_inside(("/folder" / fs::path(name)).lexically_normal(), "/folder");
}

class Documents {
 public:
  explicit Documents(const InfoRequest& request)
      : output_(request.output), folders_{request.work, request.job.recipe_file.parent_path()} {}

  /// conda-build keeps a file's relative path, and numbers those whose name is absolute or starts with a dot.
  void copy_by_name(std::string_view key, const Strings& names, const std::string& title, const fs::path& to) const {
    int numbered = 0;
    for (const std::string& name : names) {
      if (name.empty()) continue;
      const fs::path source = find(key, name);
      const bool keeps_name = stays_inside(name) && !name.starts_with('.');
      const char* ending = fs::is_directory(source) ? "" : ".txt";
      copy_contents(source, to / (keeps_name ? name : fmt::format("{}{}{}", title, numbered++, ending)));
    }
  }

  /// rattler-build takes what a pattern matches in both folders, and the recipe's file wins.
  void copy_by_pattern(const std::string& pattern, const fs::path& to) const {
    if (!stays_inside(pattern)) {
      copy_contents(find("license_file", pattern), to / fs::path(pattern).filename());
      return;
    }
    bool found = false;
    for (const fs::path& folder : folders_) {
      for (const std::string& path : matches_in(folder, pattern)) {
        copy_contents(folder / path, to / path);
        found = true;
      }
    }
    if (!found) missing("license_file", pattern);
  }

 private:
  static Strings matches_in(const fs::path& folder, const std::string& pattern) {
    if (fs::exists(folder / pattern)) return {pattern};
    if (pattern.find_first_of("*?[{") == std::string::npos || !fs::is_directory(folder)) return {};
    Strings paths = list_files(folder);
    std::erase_if(paths, [&](const std::string& path) {
      return !globset_covers({pattern}, path) || !fs::is_regular_file(folder / path);
    });
    return paths;
  }

  [[nodiscard]] fs::path find(std::string_view key, const std::string& name) const {
    for (const fs::path& folder : folders_) {
      if (fs::exists(folder / name)) return folder / name;
    }
    missing(key, name);
  }

  [[noreturn]] void missing(std::string_view key, const std::string& name) const {
    throw InputError(output_.where, fmt::format("the {} {} of {} is in neither the sources nor the recipe's folder",
                                                key, name, output_.name));
  }

  const recipe::Output& output_;
  std::vector<fs::path> folders_;
};

Strings names_in(const Json& value) {
  return value.is_string() ? Strings{value.string()} : value.strings();
}

}  // namespace

void copy_documents(const InfoRequest& request, const fs::path& info) {
  const Documents documents(request);
  const recipe::Output& output = request.output;
  if (request.job.format != recipe::Format::meta_yaml) {
    for (const std::string& pattern : output.license_files) documents.copy_by_pattern(pattern, info / "licenses");
    return;
  }
  documents.copy_by_name("license_file", output.license_files, "LICENSE", info / "licenses");
  documents.copy_by_name("readme", names_in(output.about["readme"]), "README", info);
  documents.copy_by_name("prelink_message", names_in(output.about["prelink_message"]), "PRELINK_MESSAGE",
                         info / "prelink_messages");
}

}  // namespace pkgbuild::pack
