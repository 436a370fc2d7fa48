#include "origin.hpp"

#include "pkgbuild/source/git.hpp"

namespace pkgbuild::nightly {
namespace {

/// Puts the flavour's revision in place of the recipe's.
void follow(const Cell& cell, source::GitSource& git) {
  if (cell.flavour.revision == Flavour::Revision::of_recipe && !cell.recipe.source) return;
  const std::string branch = cell.recipe.source ? cell.recipe.source->branch : "";
  git.revision = cell.flavour.revision == Flavour::Revision::named ? cell.flavour.revision_name : branch;
  git.expected_commit.clear();
  git.depth = -1;
}

}  // namespace

std::optional<fs::path> Origins::top_above(const fs::path& path) {
  if (!tops_.contains(path)) {
    const auto checkout = source::checkout_around(fs::is_directory(path) ? path : path.parent_path());
    tops_[path] = checkout ? std::optional(checkout->top) : std::nullopt;
  }
  return tops_.at(path);
}

std::optional<Origin> Origins::of(const Cell& cell, const recipe::Job& job) {
  const auto* git = first_source<source::GitSource>(job);
  const auto* path = first_source<source::PathSource>(job);
  const auto& named = cell.recipe.source;
  if (git == nullptr && !named && cell.flavour.revision == Flavour::Revision::of_recipe) return std::nullopt;

  Origin origin{.folder = "."};
  const auto top = git == nullptr ? top_above(path != nullptr ? path->path : job.recipe_file) : std::nullopt;
  if (path != nullptr && top) origin.folder = fs::relative(path->path, *top);
  if (named) {
    origin.git = {.url = named->url, .submodules = named->submodules};
    origin.folder = named->folder.value_or(origin.folder);
  } else if (git != nullptr) {
    origin.git = *git;
  } else if (top && (path != nullptr || job.sources.empty())) {
    origin.git.url = top->string();
  } else {
    throw InputError({.file = job.recipe_file},
                     fmt::format("the flavour '{}' follows git, but this recipe's source is in no git repository",
                                 cell.flavour.name),
                     "name the repository in the plan: source: {git: URL}");
  }
  follow(cell, origin.git);
  if (job.sources.empty()) {
    origin.use = Origin::Use::version_only;
  } else if (path != nullptr || origin.folder != ".") {
    origin.use = Origin::Use::checkout;
  }
  return origin;
}

}  // namespace pkgbuild::nightly
