#include "pages.hpp"
#include "pkgbuild/archive/compress.hpp"

namespace pkgbuild::channel {
namespace {

using Describe = std::function<std::string(const IndexEntry&)>;

/// The members "packages" and "packages.conda", a file a line.
std::string package_lists(const IndexEntries& entries, const Describe& describe_entry) {
  std::string old_format;
  std::string new_format;
  for (const auto& [name, entry] : entries) {
    std::string& list = name.ends_with(".conda") ? new_format : old_format;
    // The names of listed files need no escaping.
    list.append(list.empty() ? "\n\"" : ",\n\"").append(name).append("\":").append(describe_entry(entry));
  }
  return "\"packages\":{" + old_format + "},\n\"packages.conda\":{" + new_format + "}";
}

std::string compressed(const std::string& text) {
  constexpr int quick_level = 3;
  std::string result;
  archive::compress_zstd([&](const Sink& sink) { sink(text); }, text.size(), {.level = quick_level},
                         [&](std::string_view bytes) { result += bytes; });
  return result;
}

}  // namespace

Pages conda_pages(std::string_view subdir, const IndexEntries& entries) {
  std::string repodata =
      fmt::format("{{\"info\":{{\"subdir\":\"{}\"}},\n{},\n\"removed\":[],\"repodata_version\":1}}\n", subdir,
                  package_lists(entries, [](const IndexEntry& entry) { return entry.record; }));
  std::string run_exports = fmt::format(
      "{{\"info\":{{\"subdir\":\"{}\",\"version\":1}},\n{}}}\n", subdir,
      package_lists(entries, [](const IndexEntry& entry) { return "{\"run_exports\":" + entry.run_exports + "}"; }));

  std::vector<Link> links{{.text = "repodata.json", .target = "repodata.json"},
                          {.text = "run_exports.json", .target = "run_exports.json"}};
  for (const auto& [name, entry] : entries) {
    links.push_back({.text = name, .target = name, .note = human_size(entry.size)});
  }

  // A package's run exports are there before a solver can pick it.
  Pages pages;
  pages.push_back({"run_exports.json.zst", compressed(run_exports)});
  pages.push_back({"run_exports.json", std::move(run_exports)});
  pages.push_back({"repodata.json.zst", compressed(repodata)});
  pages.push_back({"repodata.json", std::move(repodata)});
  pages.push_back({"index.html", html_page(subdir, links)});
  return pages;
}

}  // namespace pkgbuild::channel
