#include "jobs.hpp"

#include <algorithm>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/lock.hpp"
#include "pkgbuild/cache/store.hpp"
#include "pkgbuild/channel/local.hpp"
#include "pkgbuild/nightly/versions.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"

namespace pkgbuild::nightly {
namespace {

/// The cells of a run share it.
fs::path check_out(const source::GitSource& git, const Workspace& workspace, const source::FetchOptions& options) {
  fs::path folder = workspace.store.checkouts_folder() / (git.revision + (git.submodules ? "" : "-alone"));
  const FileLock lock(folder.string() + ".lock");
  if (fs::exists(folder)) return folder;
  const fs::path partial = folder.string() + ".partial";
  remove_tree(partial);
  source::lay_out({{.origin = git}}, partial, options, workspace.reporter);
  fs::rename(partial, folder);
  return folder;
}

}  // namespace

CellJobs::CellJobs(const Workspace& workspace, const Start& start, const Cell& cell, std::vector<CellResult> upstream)
    : workspace_(workspace),
      start_(start),
      cell_(cell),
      planned_(start.cell(cell.id)),
      upstream_(std::move(upstream)),
      recipe_(cell.recipe.path),
      options_(workspace.render_options_for(cell)) {
  Reporter silent;
  const std::vector<recipe::Job> plain = recipe::render(recipe_, options_, silent);
  const auto origin = plain.empty() ? std::nullopt : Origins().of(cell, plain.front());
  if (plain.empty() || origin.has_value() == planned_.commit.empty()) {
    throw Failure(fmt::format("{} has changed since the run began", recipe_.string()));
  }
  if (const auto* folder = first_source<source::PathSource>(plain.front()))
    source_folder_ = fs::canonical(folder->path);
  if (origin) use_origin(*origin, plain.front());
  options_.overrides.names = cell.flavour.package_names;
}

void CellJobs::use_origin(const Origin& origin, const recipe::Job& plain) {
  if (origin.use == Origin::Use::version_only) return;
  source::GitSource git = origin.git;
  git.revision = planned_.commit;
  source::Source first = plain.sources.front();
  if (origin.use == Origin::Use::clone) {
    first.origin = git;
    options_.overrides.source = first;
    return;
  }
  const fs::path folder = fs::weakly_canonical(check_out(git, workspace_, options_.fetch) / origin.folder);
  if (!fs::exists(folder)) {
    throw Failure(fmt::format("commit {:.12} of {} has no {}", git.revision, git.url, origin.folder.string()),
                  "a flavour builds what is committed");
  }
  if (plain.format == recipe::Format::python_project) {
    recipe_ = source_folder_ = folder;
    return;
  }
  if (!std::holds_alternative<source::PathSource>(first.origin)) first.origin = source::PathSource{};
  std::get<source::PathSource>(first.origin).path = folder;
  options_.overrides.source = first;
}

void CellJobs::pin_other_sources(recipe::Job& job) const {
  for (source::Source& source : job.sources | std::views::drop(1)) {
    auto* git = std::get_if<source::GitSource>(&source.origin);
    if (git != nullptr) git->revision = value_or(start_.commits, commit_key(*git), git->revision);
  }
}

/// The recipe knows neither the name nor the version that the flavour gives a package of another recipe.
void CellJobs::point_at_upstream(recipe::Requirement& requirement) const {
  const std::string written = required_name(requirement);
  const std::string name = package_name(cell_.flavour, written);
  const auto maker = std::ranges::find_if(upstream_, [&](const CellResult& result) {
    return std::ranges::contains(result.packages, name, &Package::name);
  });
  if (maker == upstream_.end()) return;
  if (requirement.pin) requirement.pin->name = name;
  const std::size_t end_of_name =
      std::min(lower(requirement.spec).find(written), requirement.spec.size()) + written.size();
  const std::string constraint = requirement.spec.substr(std::min(end_of_name, requirement.spec.size()));
  if (requirement.pin || cell_.flavour.version == Flavour::Version::of_recipe) {
    requirement.spec = name + constraint;
    return;
  }
  const Strings parts = words(constraint);
  requirement.spec = fmt::format("{} >={}{}", name, maker->version, parts.size() == 2 ? " " + parts[1] : "");
}

plan::Plan CellJobs::render(const std::string& version, std::optional<std::int64_t> build_number) const {
  recipe::RenderOptions options = options_;
  if (cell_.flavour.version != Flavour::Version::of_recipe) options.overrides.version = version;
  options.overrides.build_number = build_number;
  std::vector<recipe::Job> jobs = recipe::render(recipe_, options, workspace_.reporter);
  for (recipe::Job& job : jobs) {
    pin_other_sources(job);
    for (recipe::Requirements* list : installed_lists(job)) {
      for (recipe::Requirement& requirement : *list) point_at_upstream(requirement);
    }
  }
  return plan::order(std::move(jobs));
}

plan::Plan CellJobs::to_build(std::optional<std::int64_t> build_number) const {
  return render(planned_.version, build_number);
}

/// The source may lie in the recipe's folder, or be that folder.
void CellJobs::leave_out_source(recipe::Job& job, build::Options& options, const fs::path& empty_folder) const {
  if (!planned_.inputs.contains("source") || job.sources.empty()) return;
  if (fs::canonical(job.recipe_file.parent_path()) == source_folder_) {
    const fs::path alone = empty_folder / job.recipe_file.filename();
    write_file(alone, read_file(job.recipe_file));
    job.recipe_file = alone;
  } else if (!source_folder_.empty()) {
    options.ignored.push_back(source_folder_);
  }
  // Replaced and not erased, so that its patches still count.
  job.sources.front().origin = source::PathSource{.path = job.recipe_file};
  job.sources.front().content_digests.clear();
}

std::string CellJobs::key(build::Options options) const {
  const TemporaryFolder scratch(cache::scratch_folder(options.cache));
  // As channels, the upstream folders would enter the key with their paths, which differ between CI's machines.
  options.output_folder = scratch / "upstream";
  std::vector<fs::path> upstream_files;
  for (const CellResult& need : upstream_) {
    for (const Package& package : need.packages) upstream_files.push_back(workspace_.store.root() / package.file);
  }
  if (!upstream_files.empty()) channel::add_to_folder(options.output_folder, upstream_files, workspace_.reporter);

  Hasher hasher;
  for (plan::Node& node : render(without_stamp(planned_.version), std::nullopt)) {
    recipe::Job& job = node.job;
    leave_out_source(job, options, scratch / "recipe");
    // Packages of this version exist nowhere, and their own jobs are in the key.
    for (recipe::Requirements* list : installed_lists(job)) {
      std::erase_if(*list, [&](const recipe::Requirement& requirement) {
        return contains(planned_.names, required_name(requirement));
      });
    }
    hasher.update(build::input_key(job, options, workspace_.reporter));
  }
  return hasher.hex();
}

}  // namespace pkgbuild::nightly
