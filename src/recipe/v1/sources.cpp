#include "sources.hpp"

#include "pkgbuild/archive/read.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

using yaml::Node;

source::Digests read_checksums(const Node& node) {
  source::Digests checksums;
  if (node.contains("sha256")) checksums[Algorithm::sha256] = node["sha256"].text_or("");
  if (node.contains("md5")) checksums[Algorithm::md5] = node["md5"].text_or("");
  return checksums;
}

/// rattler-build keeps packages whole.
bool is_unpacked(const Node& node, std::string_view name) {
  return node["file_name"].is_null() && !name.ends_with(".whl") && !name.ends_with(".conda");
}

/// Throws for a key that another kind of source takes.
void forbid(const Node& node, std::string_view kind, const Strings& keys) {
  for (const auto& [key, value, where] : node.entries()) {
    if (contains(keys, key)) throw InputError(where, fmt::format("'{}' does not belong in a {} source", key, kind));
  }
}

source::UrlSource read_url(const Node& node) {
  forbid(node, "url", {"path", "git", "rev", "tag", "branch"});
  const auto urls = node.required("url").texts();
  if (urls.empty()) throw InputError(node["url"].where(), "the source has no URL");
  return {.urls = urls,
          .checksums = read_checksums(node),
          .file_name = node["file_name"].text_or(""),
          .unpack = is_unpacked(node, urls.front())};
}

source::GitSource read_git(const Node& node, const fs::path& folder) {
  forbid(node, "git", {"path", "sha256", "md5", "file_name"});
  const auto url = node.required("git").text();
  source::GitSource git{.url = url.contains(':') ? url : (folder / url).lexically_normal().string(),
                        .depth = static_cast<int>(node["depth"].integer_or(-1)),
                        .submodules = node["submodules"].boolean_or(true),
                        .lfs = node["lfs"].boolean_or(false),
                        .expected_commit = node["expected_commit"].text_or("")};
  for (const auto& [key, prefix] :
       {std::pair("rev", ""), std::pair("tag", "refs/tags/"), std::pair("branch", "refs/heads/")}) {
    if (node[key].is_null()) continue;
    if (!git.revision.empty()) throw InputError(node[key].where(), "give only one of 'rev', 'tag' and 'branch'");
    git.revision = prefix + node[key].text();
  }
  return git;
}

decltype(source::Source::origin) read_path(const Node& node, const fs::path& folder) {
  const auto path = (folder / node.required("path").text()).lexically_normal();
  const auto checksums = read_checksums(node);
  const auto file_name = node["file_name"].text_or("");
  if (!fs::is_directory(path) && (archive::is_archive(path) || !checksums.empty() || !file_name.empty())) {
    return source::UrlSource{.urls = {path.string()},
                             .checksums = checksums,
                             .file_name = file_name,
                             .unpack = is_unpacked(node, path.native())};
  }
  const auto filter = read_patterns(node["filter"]);
  return source::PathSource{.path = path,
                            .use_gitignore = node["use_gitignore"].boolean_or(true),
                            .include = filter.include,
                            .exclude = filter.exclude,
                            .use_condapackageignore = true};
}

source::Source read_source(const Node& node, const fs::path& folder) {
  source::Source source{.folder = node["target_directory"].text_or(""), .where = node.where()};
  if (node.contains("url")) {
    source.origin = read_url(node);
  } else if (node.contains("git")) {
    source.origin = read_git(node, folder);
  } else if (node.contains("path")) {
    source.origin = read_path(node, folder);
  } else {
    throw InputError(node.where(), "a source needs one of 'url', 'git' and 'path'");
  }
  if (!std::holds_alternative<source::PathSource>(source.origin)) {
    const auto filter = read_patterns(node["filter"]);
    source.include = filter.include;
    source.exclude = filter.exclude;
  }
  for (const auto& patch : node["patches"].texts()) {
    source.patches.push_back(fs::exists(folder / patch) ? folder / patch : fs::path(patch));
  }
  return source;
}

}  // namespace

std::vector<source::Source> read_sources(const Node& list, const fs::path& folder) {
  std::vector<source::Source> sources;
  for (const auto& node : list.items()) sources.push_back(read_source(node, folder));
  return sources;
}

payload::Patterns read_patterns(const Node& node) {
  if (!node.is_map()) return {.include = node.texts()};
  return {.include = node["include"].texts(), .exclude = node["exclude"].texts()};
}

}  // namespace pkgbuild::recipe::v1
