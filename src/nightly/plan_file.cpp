#include "pkgbuild/nightly/plan_file.hpp"

#include <algorithm>

#include "base/deadline.hpp"
#include "flavours.hpp"
#include "matrix.hpp"
#include "packages.hpp"
#include "recipe/python/remote.hpp"
#include "values.hpp"

namespace pkgbuild::nightly {
namespace {

using yaml::Node;

std::optional<PlanSource> read_source(const Node& node, const fs::path& folder) {
  if (node.is_null() || node.is_scalar()) return std::nullopt;
  yaml::reject_unknown_keys(node, {"git", "branch", "folder", "submodules"});
  const Node git = node.required("git");
  PlanSource source{.url = git.text().contains(':') ? git.text() : read_path(git, folder).string(),
                    .branch = node["branch"].text_or(""),
                    .submodules = node["submodules"].boolean_or(true)};
  if (node.contains("folder")) {
    source.folder = fs::path(node["folder"].text()).lexically_normal();
    if (source.folder->empty() || source.folder->is_absolute() || *source.folder->begin() == "..") {
      throw InputError(node["folder"].where(), "the folder must lie in the repository");
    }
  }
  return source;
}

/// An sdist's is without its version, so that its cells keep their history from one release to the next.
std::string default_name(const fs::path& recipe) {
  static const Regex sdist(R"((.+?)(?:-\d[^-]*)?\.(?:tar\.gz|tgz|zip))");
  if (recipe::python::is_remote(recipe)) return as_name(recipe::python::remote_name(recipe));
  const std::string file = recipe.filename();
  if (fs::is_directory(recipe)) return as_name(file);
  if (contains({"meta.yaml", "recipe.yaml", "pyproject.toml"}, file))
    return as_name(recipe.parent_path().filename().string());
  const auto match = sdist.full_match(file);
  return as_name(match ? (*match)[1] : recipe.stem().string());
}

/// The recipes that an entry of `recipes` names: one, or those of a folder.
std::vector<Recipe> read_recipes(const Node& entry, const Node& plan, const fs::path& folder) {
  const Node keys = entry.is_map() ? entry : Node();
  allow_settings_and(keys, {"path", "name", "source"});
  const Node path = entry.is_map() ? entry.required("path") : entry;
  const fs::path root = recipe::python::is_remote(path.text()) ? fs::path(path.text()) : read_path(path, folder);
  const std::vector<fs::path> found = locate_errors(path.where(), [&] { return recipe::find_recipes(root); });
  if (found.empty()) throw InputError(path.where(), fmt::format("'{}' holds no recipe", path.text()));

  const Node source = keys.contains("source") ? keys["source"] : plan["source"];
  std::vector<Recipe> recipes;
  for (const fs::path& recipe : found) {
    recipes.push_back({.name = keys.contains("name")
                                   ? read_name(keys["name"])
                                   : locate_errors(path.where(), [&] { return default_name(recipe); }),
                       .path = recipe,
                       .source = read_source(source, folder),
                       .source_folder = source.is_scalar() ? read_path(source, folder) : fs::path()});
  }
  return recipes;
}

Cell seed_cell(const Recipe& recipe, const yaml::Entry& flavour, Settings settings, const fs::path& folder) {
  Cell cell{.recipe = recipe, .flavour = read_flavour(flavour.key, flavour.value), .settings = std::move(settings)};
  // Releases are pruned only if their own flavour says so.
  if (cell.flavour.version == Flavour::Version::of_tag) cell.settings.publish.keep = 0;
  apply_settings(cell.settings, flavour.value, folder);
  return cell;
}

/// One cell for each recipe and flavour.
std::vector<Cell> seed_cells(const Node& plan, const Settings& common, const fs::path& folder) {
  std::vector<Cell> seeds;
  Strings names;
  for (const Node& entry : plan.required("recipes").items()) {
    Settings settings = common;
    if (entry.is_map()) apply_settings(settings, entry, folder);
    for (const Recipe& recipe : read_recipes(entry, plan, folder)) {
      if (contains(names, recipe.name)) {
        throw InputError(entry.where(), fmt::format("a second recipe is named '{}'", recipe.name),
                         "write the entry as {path: ..., name: ...}");
      }
      names.push_back(recipe.name);
      for (const yaml::Entry& flavour : flavour_entries(plan["flavours"])) {
        seeds.push_back(seed_cell(recipe, flavour, settings, folder));
      }
    }
  }
  if (seeds.empty()) throw InputError(plan["recipes"].where(), "'recipes' is empty");
  return seeds;
}

/// `true` stands for all.
Strings read_patterns(const Node& node) {
  if (!node.is_scalar() || !contains({"true", "false"}, lower(node.text()))) return node.texts();
  return node.boolean_or(false) ? Strings{"**"} : Strings();
}

GithubSettings read_github(const Node& node) {
  yaml::reject_unknown_keys(node, {"runs_on", "setup", "pull_requests", "rounds", "push", "tags"});
  GithubSettings github{.runs_on = node["runs_on"].texts(),
                        .setup = node["setup"].text_or(""),
                        .pull_requests = node["pull_requests"].boolean_or(false),
                        .branches = read_patterns(node["push"]),
                        .tags = read_patterns(node["tags"])};
  if (github.runs_on.empty()) github.runs_on = {github.setup.empty() ? "self-hosted" : "ubuntu-latest"};
  if (node.contains("rounds")) github.rounds = read_number(node["rounds"], 1, 20);
  return github;
}

std::vector<Destination> destinations_of(const std::vector<Cell>& cells) {
  std::vector<Destination> all;
  for (const Cell& cell : cells) {
    for (const Destination& destination : all_destinations(cell.settings.publish)) {
      if (!std::ranges::contains(all, destination.name, &Destination::name)) all.push_back(destination);
    }
  }
  return all;
}

/// Only the `github` section goes into a workflow.
void reject_workflow_expressions(const Node& node) {
  static const Regex expression(R"(\$\{\{[^}]*\bmatrix\.[^}]*\}\})");
  if (node.is_map()) {
    for (const yaml::Entry& entry : node.entries()) {
      if (entry.key != "github") reject_workflow_expressions(entry.value);
    }
  } else if (node.is_list()) {
    std::ranges::for_each(node.items(), reject_workflow_expressions);
  } else if (const auto match = expression.search(node.text_or(""))) {
    throw InputError(node.where(),
                     fmt::format("{} is an expression of GitHub Actions, which a plan does not expand", (*match)[0]),
                     "scripts get each axis as a variable of its name; for other values, use entries of 'include'");
  }
}

}  // namespace

const Cell& PlanFile::cell(std::string_view id) const {
  const auto found = std::ranges::find(cells, id, &Cell::id);
  if (found == cells.end()) throw InputError({.file = file}, fmt::format("the plan has no cell '{}'", id));
  return *found;
}

PlanFile parse_plan(std::string text, const fs::path& file, const std::vector<fs::path>& toolchain_folders) {
  const Node root = yaml::parse(text, file.string());
  reject_workflow_expressions(root);
  allow_settings_and(root, words("name schedule recipes source flavours matrix include exclude output_folder history "
                                 "on_failure github parallel deadline"));
  const fs::path absolute = fs::weakly_canonical(fs::absolute(file).parent_path()) / file.filename();
  PlanFile plan{.file = absolute,
                .text = std::move(text),
                .name = root.contains("name") ? read_name(root["name"]) : as_name(file.stem().string()),
                .on_failure = root["on_failure"].text_or(""),
                .github = read_github(root["github"])};
  if (root.contains("schedule")) plan.schedule = parse_cron(root["schedule"].text(), root["schedule"].where());
  if (root.contains("history")) plan.history = read_number(root["history"], 1, 10'000);
  plan.deadline = root["deadline"].text_or("");
  if (!plan.deadline.empty()) locate_errors(root["deadline"].where(), [&] { parse_deadline(plan.deadline); });
  if (root.contains("parallel")) plan.parallel = read_number(root["parallel"], 1, max_cells);
  plan.output_folder = (plan.folder() / root["output_folder"].text_or("dist/" + plan.name)).lexically_normal();

  Settings common;
  apply_settings(common, root, plan.folder());
  plan.slurm = common.slurm;
  plan.cells = expand_matrix(root, seed_cells(root, common, plan.folder()), plan.folder(), toolchain_folders);
  plan.destinations = destinations_of(plan.cells);
  return plan;
}

}  // namespace pkgbuild::nightly
