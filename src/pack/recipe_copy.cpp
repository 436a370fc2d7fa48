#include "base/encoding.hpp"
#include "info_parts.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/source/source.hpp"

namespace pkgbuild::pack {
namespace {

/// Leaves out output folders, this build's and others': otherwise a package would carry those built before it.
Strings recipe_files(const InfoRequest& request) {
  const fs::path root = request.job.recipe_file.parent_path();
  const bool like_git = request.job.format == recipe::Format::recipe_yaml;
  source::FetchOptions options;
  if (!request.output_folder.empty()) options.ignored.push_back(request.output_folder);
  for (const fs::directory_entry& entry : fs::directory_iterator(root)) {
    if (fs::exists(entry.path() / "noarch/repodata.json")) options.ignored.push_back(entry.path());
  }
  Strings paths = source::list_path({.path = root, .use_gitignore = like_git && !request.git_ignored}, options);
  std::erase_if(paths, [&](const std::string& path) {
    if (request.git_ignored && std::ranges::binary_search(*request.git_ignored, path)) return true;
    const std::string rooted = "/" + path;
    return !fs::is_regular_file(root / path) || rooted.contains(like_git ? "/." : "/.DS_Store") ||
           rooted.contains("/__pycache__/");
  });
  return paths;
}

/// Recipes and variant files may name channels, and a channel's URL may hold a password or token.
void copy_without_credentials(const fs::path& from, const fs::path& to, bool is_yaml) {
  if (is_yaml) {
    const std::string text = text_or_bytes(read_file(from));
    if (const std::string redacted = redact(text); redacted != text) return write_file(to, redacted);
  }
  fs::create_directories(to.parent_path());
  fs::copy_file(from, to, fs::copy_options::overwrite_existing);
}

/// Where a file of the recipe's folder goes below info/recipe, so that the package's own tool finds it.
fs::path place_of(const InfoRequest& request, const fs::path& path) {
  const recipe::Job& job = request.job;
  const bool is_recipe = path == job.recipe_file.filename();
  if (job.format == recipe::Format::recipe_yaml) return is_recipe ? "recipe.yaml" : path;
  const bool is_subpackage = !job.shared_name.empty() && job.shared_name != request.output.name;
  if (is_subpackage) return "parent" / (is_recipe ? "meta.yaml" : path);
  return is_recipe ? "meta.yaml.template" : path;
}

}  // namespace

void copy_recipe(const InfoRequest& request, const fs::path& info) {
  const recipe::Job& job = request.job;
  const fs::path folder = info / "recipe";
  // A Python project's folder is its source, not a recipe.
  if (job.format != recipe::Format::python_project) {
    for (const std::string& path : recipe_files(request)) {
      copy_without_credentials(job.recipe_file.parent_path() / path, folder / place_of(request, path),
                               lower(path).ends_with(".yaml") || lower(path).ends_with(".yml"));
    }
    // Again, since it may be hidden or ignored, and another file may have taken its place.
    copy_without_credentials(job.recipe_file, folder / place_of(request, job.recipe_file.filename()), true);
  }
  for (const auto& [name, contents] : request.metadata.recipe_files) write_file(folder / name, redact(contents));
}

}  // namespace pkgbuild::pack
