#include "render.hpp"

#include <algorithm>

#include "functions.hpp"
#include "pkgbuild/spec/version.hpp"
#include "variant_files.hpp"
#include "variant_job.hpp"

namespace pkgbuild::recipe::meta {
namespace {

std::vector<fs::path> scripts_in(const fs::path& folder, std::string_view recipe_text) {
  static const Regex script_name(R"((?m)^\s*script:\s*['"]?([\w./-]+\.(?:sh|bat)))");
  std::vector<fs::path> scripts;
  for (const Regex::Match& match : script_name.find_all(recipe_text)) scripts.push_back(folder / match[1]);
  for (const auto& entry : fs::directory_iterator(folder)) scripts.push_back(entry.path());
  return scripts;
}

/// Every key that some output of some variant may use. Expanding too many costs only time: equal outputs merge.
variant::KeySet possible_keys(const Recipe& recipe) {
  variant::KeySet keys = recipe.finder.in_text(recipe.outline.all());
  keys.merge(recipe.finder.in_selectors(recipe.outline.all()));
  for (const fs::path& script : scripts_in(recipe.file.path().parent_path(), recipe.file.text())) {
    keys.merge(variant::KeySet(recipe.finder.in_script(script)));
  }
  keys.insert({"target_platform", "channel_targets"});
  return keys;
}

/// A recipe that is noarch as a whole is built with its newest Python only.
void keep_one_python_for_noarch(RecipeFile& file, variant::Config& config) {
  const Strings& pythons = config.axes.at("python").values;
  if (pythons.size() == 1 || !file.text().contains("noarch")) return;
  if (!is_on(file.evaluate(variant::expand(config, {}).front()).root["build"]["noarch"])) return;
  const auto version = [](const std::string& value) { return variant_variables({{"python", value}}).at("PY_VER"); };
  const auto is_older = [](const std::string& a, const std::string& b) { return spec::compare_versions(a, b) < 0; };
  variant::force(config, "python", std::ranges::max(pythons, is_older, version));
}

/// Equal for outputs that are the same package. Two with one file name that differ otherwise are a fault, which the
/// plan reports.
std::string identity(const Output& output, const variant::Config& config) {
  variant::Variant keys = output.variant;
  if (!output.rules.noarch.empty()) keys.erase("python");
  for (const std::string& key : config.extended.at("ignore_version")) keys.erase(key);
  return Json(Json::Array{output.subdir, output.name, output.version, output.build_string, keys}).dump();
}

std::vector<Job> collect_jobs(const Recipe& recipe, const std::vector<variant::Variant>& variants) {
  std::vector<Job> jobs;
  std::map<std::string, std::size_t> job_by_key;
  std::set<std::pair<std::size_t, std::string>> placed;
  for (const variant::Variant& variant : variants) {
    auto [job, key] = read_job(recipe, variant);
    std::vector<Output> outputs = std::exchange(job.outputs, {});
    if (outputs.empty()) continue;
    const auto [entry, is_new] = job_by_key.try_emplace(key, jobs.size());
    if (is_new) jobs.push_back(std::move(job));
    for (Output& output : outputs) {
      if (placed.emplace(entry->second, identity(output, recipe.config)).second) {
        jobs[entry->second].outputs.push_back(std::move(output));
      }
    }
  }
  std::set<std::string> made;
  for (Job& job : jobs) {
    for (Output& output : job.outputs) output.repeated = !made.insert(identity(output, recipe.config)).second;
  }
  std::erase_if(jobs, [](const Job& job) { return std::ranges::all_of(job.outputs, &Output::repeated); });
  return jobs;
}

}  // namespace

std::vector<Job> render(const fs::path& file, const RenderOptions& options, Reporter& reporter) {
  RecipeFile recipe_file(file, options, reporter);
  check_resolved_packages(recipe_file.text(), file);
  auto [files, config] = load_variant_files(file.parent_path(), options, reporter);
  const std::string plainly_spaced = replace_all(recipe_file.text(), "\u00A0", " ");
  const Outline outline(plainly_spaced);
  KeyFinder finder(config);
  const Recipe recipe{.file = recipe_file,
                      .outline = outline,
                      .finder = finder,
                      .config = config,
                      .options = options,
                      .reporter = reporter};

  const variant::KeySet keys = possible_keys(recipe);
  variant::KeySet mentioned = words_as_keys(recipe_file.text());
  mentioned.insert(keys.begin(), keys.end());
  files.push_back(variant::config_from_values(options.variants));
  warn_of_misspelt_keys(files, mentioned, recipe_file.text(), reporter);

  keep_one_python_for_noarch(recipe_file, config);
  return collect_jobs(recipe, variant::expand(config, keys));
}

}  // namespace pkgbuild::recipe::meta
