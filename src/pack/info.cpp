#include <algorithm>

#include "info_parts.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/recipe/stored_tests.hpp"

namespace pkgbuild::pack {
namespace {

/// paths.json and the ZIP format hold Unicode, and info/files has one name a line.
void check_names(const std::vector<payload::Entry>& entries) {
  static const Regex one_line_of_utf8(
      R"((?:[^\n\r\x80-\xff]|(?:[\xc2-\xdf]|[\xe0-\xef][\x80-\xbf]|[\xf0-\xf4][\x80-\xbf]{2})[\x80-\xbf])*+)");
  for (const payload::Entry& entry : entries) {
    if (one_line_of_utf8.full_match(entry.path)) continue;
    throw Failure(fmt::format("cannot pack {:?}: a file's name must be one line of UTF-8", entry.path),
                  "rename or remove the file in the build script");
  }
}

void refuse_links_in_info(const std::vector<payload::Entry>& entries) {
  for (const payload::Entry& entry : entries) {
    if (!entry.is_symlink || !(entry.path + "/").starts_with("info/")) continue;
    throw Failure(fmt::format("cannot pack the link {}: a package's info folder holds its metadata", entry.path),
                  "remove the link in the build script");
  }
}

void report_if_empty(const InfoRequest& request, Reporter& reporter) {
  const recipe::Output& output = request.output;
  if (!request.payload.entries.empty() || !(output.step.script || output.rules.files)) return;
  reporter.warning({}, fmt::format("{} has no files: nothing was installed below $PREFIX for it", output.name));
}

/// The payload's entries, and those of the test files that rattler-build's dialect installs.
std::vector<payload::Entry> entries_with(const payload::Payload& payload, const Strings& test_files) {
  std::vector<payload::Entry> entries = payload.entries;
  for (const std::string& path : test_files) {
    const fs::path file = payload.root / path;
    entries.push_back({.path = path, .sha256 = digest_file(file), .size = fs::file_size(file)});
  }
  std::ranges::sort(entries, {}, &payload::Entry::path);
  return entries;
}

/// Null if an installer has nothing to do but link the files.
Json link_json(const payload::Rules& rules) {
  const std::string type = rules.python_version_independent ? "python" : rules.noarch;
  if (type.empty() || (type != "python" && rules.dialect == payload::Dialect::rattler_build)) return {};
  Json noarch = Json::Object{{"type", type}};
  if (type == "python" && !rules.entry_points.empty()) noarch.set("entry_points", rules.entry_points);
  return Json::Object{{"noarch", noarch}, {"package_metadata_version", 1}};
}

void write_metadata(const InfoRequest& request, const fs::path& info) {
  Json index = request.metadata.index;
  index.set("timestamp", request.timestamp * 1000);
  write_file(info / "index.json", index.dump(2));

  Json about = request.output.about;
  about.set("channels", request.channels);
  write_file(info / "about.json", redact(about.dump(2)));

  write_file(info / "hash_input.json", redact(request.metadata.hash_input));
  if (request.metadata.run_exports != spec::RunExports{}) {
    write_file(info / "run_exports.json", spec::to_json(request.metadata.run_exports).dump(2));
  }
  if (const Json link = link_json(request.output.rules); !link.is_null()) write_file(info / "link.json", link.dump(2));
  for (const auto& [path, contents] : request.extra_files) write_file(info / path, redact(contents));
}

}  // namespace

void write_info(const InfoRequest& request, Reporter& reporter) {
  const fs::path info = request.payload.root / "info";
  report_if_empty(request, reporter);
  refuse_links_in_info(request.payload.entries);
  copy_documents(request, info);
  if (request.output.include_recipe) copy_recipe(request, info);
  const Strings test_files =
      recipe::store_tests(request.job, request.output.name, request.metadata.tests, request.work, info);
  const std::vector<payload::Entry> entries = entries_with(request.payload, test_files);
  check_names(entries);
  write_path_lists(entries, request.output.rules.dialect, info);
  write_metadata(request, info);
}

}  // namespace pkgbuild::pack
