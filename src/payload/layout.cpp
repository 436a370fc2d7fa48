#include <set>

#include "python_paths.hpp"
#include "spec/entry_point.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

/// conda-build spreads an egg folder over site-packages, so that it imports without a .pth file.
std::optional<std::string> out_of_egg(const Request& request, const std::string& path) {
  if (request.rules.dialect != Dialect::conda_build || request.rules.preserve_egg_dir) return path;
  const std::string egg = egg_of(request.site_packages, path);
  if (egg.empty() || egg == path) return path;
  const std::string inner = path.substr(egg.size() + 1);
  if (inner.starts_with("__pycache__/")) return std::nullopt;
  if (inner.starts_with("EGG-INFO/")) return egg + "-info" + inner.substr(inner.find('/'));
  return request.site_packages + "/" + inner;
}

/// The layout of CEP 20: an installer moves site-packages/ and python-scripts/ to where its Python wants them.
std::optional<std::string> for_every_python(const std::string& path, const std::set<std::string>& entry_points) {
  const std::string rooted = "/" + path;
  if (entry_points.contains(path) || path.ends_with(".egg-info") || rooted.contains("/__pycache__/")) {
    return std::nullopt;
  }
  if (const std::size_t at = rooted.find("/site-packages/"); at != std::string::npos) return path.substr(at);
  if (path.starts_with("bin/")) return "python-scripts" + path.substr(path.find('/'));
  return path;
}

}  // namespace

Layout lay_out(const Request& request, const Strings& selected) {
  std::set<std::string> entry_points;
  for (const std::string& text : request.rules.entry_points) {
    entry_points.insert("bin/" + spec::parse_entry_point(text).command);
  }
  Layout layout;
  for (const std::string& source : selected) {
    auto path = out_of_egg(request, source);
    if (path && serves_every_python(request.rules)) path = for_every_python(*path, entry_points);
    if (!path) continue;
    if (const auto [other, added] = layout.emplace(*path, source); !added) {
      throw Failure(fmt::format("{} and {} would both be packed as {}", other->second, source, *path),
                    "make the script install only one of them");
    }
  }
  return layout;
}

}  // namespace pkgbuild::payload
