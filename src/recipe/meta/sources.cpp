#include "sources.hpp"

#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::recipe::meta {
namespace {

class SourceReader {
 public:
  SourceReader(const Document& document, const yaml::Node& node, const fs::path& folder, const Environment& environment)
      : document_(document), node_(node), folder_(folder), environment_(environment) {}

  /// Nothing if the selectors left no origin.
  [[nodiscard]] std::optional<source::Source> read() const {
    source::Source source{.folder = text("folder"),
                          .where = node_.where(),
                          .content_digests = digests("content_"),
                          .content_digest_skip = node_["content_hash_skip"].texts()};
    if (!node_["url"].texts().empty()) {
      source.origin = url();
    } else if (!text("git_url").empty()) {
      source.origin = git();
    } else if (!text("path").empty()) {
      source.origin = source::PathSource{.path = local(text("path"))};
    } else {
      return std::nullopt;
    }
    for (const std::string& patch : node_["patches"].texts()) source.patches.push_back(local(patch));
    return source;
  }

 private:
  [[nodiscard]] std::string text(std::string_view key) const { return document_.text_of(node_[key]); }

  [[nodiscard]] fs::path local(const std::string& path) const {
    return recipe_path(path.starts_with("~/") ? value_or(environment_, "HOME") + path.substr(1) : path, folder_);
  }

  /// A URL, or git's `user@host:path`, stays as it is.
  [[nodiscard]] std::string address(const std::string& text) const {
    static const Regex remote(R"(^[^/]+:)");
    return remote.search(text) ? replace_all(text, "${RECIPE_DIR}", folder_.string()) : local(text).string();
  }

  [[nodiscard]] source::Digests digests(const std::string& prefix) const {
    using enum Algorithm;
    const std::map<std::string, Algorithm> algorithms = {{"md5", md5},       {"sha1", sha1},     {"sha224", sha224},
                                                         {"sha256", sha256}, {"sha384", sha384}, {"sha512", sha512}};
    source::Digests found;
    for (const auto& [name, algorithm] : algorithms) {
      if (!text(prefix + name).empty()) found[algorithm] = lower(text(prefix + name));
    }
    return found;
  }

  [[nodiscard]] source::UrlSource url() const {
    source::UrlSource url{.checksums = digests(""), .file_name = text("fn"), .hoist = !is_on(node_["no_hoist"])};
    for (const yaml::Node& mirror : node_["url"].items()) {
      if (!mirror.is_null()) url.urls.push_back(address(document_.text_of(mirror)));
    }
    return url;
  }

  [[nodiscard]] source::GitSource git() const {
    Strings revisions = {text("git_rev"), text("git_tag"), text("git_branch")};
    std::erase(revisions, "");
    if (revisions.size() > 1) throw InputError(node_.where(), "give only one of git_rev, git_tag and git_branch");
    return {.url = address(text("git_url")),
            .revision = join(revisions, ""),
            .depth = static_cast<int>(node_["git_depth"].integer_or(-1))};
  }

  const Document& document_;
  const yaml::Node& node_;
  const fs::path& folder_;
  const Environment& environment_;
};

}  // namespace

std::vector<source::Source> read_sources(const Document& document, const fs::path& folder,
                                         const Environment& environment) {
  std::vector<source::Source> sources;
  for (const yaml::Node& node : document.root["source"].items()) {
    if (auto source = SourceReader(document, node, folder, environment).read()) sources.push_back(std::move(*source));
  }
  return sources;
}

fs::path recipe_path(std::string_view text, const fs::path& folder) {
  const fs::path path = (folder / replace_all(text, "${RECIPE_DIR}", folder.string())).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

}  // namespace pkgbuild::recipe::meta
