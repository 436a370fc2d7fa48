#include "pkgbuild/recipe/render.hpp"

#include <algorithm>

#include "complete.hpp"
#include "meta/render.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "pkgbuild/variant/selectors.hpp"
#include "python/remote.hpp"
#include "python/render.hpp"
#include "spec/identifiers.hpp"
#include "v1/render.hpp"

namespace pkgbuild::recipe {
namespace {

/// A recipe is evaluated once for each variant, and would repeat its warnings as often.
class WarnOnce : public Reporter {
 public:
  explicit WarnOnce(Reporter& inner) : inner_(inner) {}

  void info(std::string_view message) override {
    const std::scoped_lock lock(guard_);
    if (seen_.emplace("", message).second) inner_.info(message);
  }
  void detail(std::string_view message) override { inner_.detail(message); }
  void warning(const Location& where, std::string_view message) override {
    const std::scoped_lock lock(guard_);
    if (seen_.emplace(to_string(where), message).second) inner_.warning(where, message);
  }
  void progress(std::string_view activity, std::uint64_t done, std::uint64_t total) override {
    inner_.progress(activity, done, total);
  }

 private:
  Reporter& inner_;
  std::mutex guard_;
  std::set<std::pair<std::string, std::string>> seen_;
};

std::optional<fs::path> recipe_file_in(const fs::path& folder) {
  for (const char* name : {"meta.yaml", "recipe.yaml", "meta.yml", "recipe.yml", "conda.yaml", "conda.yml"}) {
    if (fs::is_regular_file(folder / name)) return folder / name;
  }
  return std::nullopt;
}

/// Such a file works on Windows and macOS, and would be passed over here in silence.
void warn_of_letter_case(const fs::path& folder, Reporter& reporter) {
  static const Regex looked_for(R"((?:meta|recipe|variants|conda_build_config|recipe_append|recipe_clobber)\.yaml|)"
                                R"((?:build|bld|post-link|pre-link|pre-unlink)\.(?:sh|bat)|run_test\.\w+)");
  for (const fs::path& file : fs::directory_iterator(folder)) {
    const std::string name = lower(file.filename().native());
    if (looked_for.full_match(name) && !fs::exists(folder / name)) {
      reporter.warning({.file = file}, fmt::format("letter case counts, so this is not taken for {}", name));
    }
  }
}

/// By the file's name, or else by what only recipe.yaml has.
bool is_recipe_yaml(const fs::path& file) {
  if (file.stem() == "recipe" || file.stem() == "meta") return file.stem() == "recipe";
  static const Regex sign(R"((?m)^(schema_version|context|recipe|tests):|\$\{\{|^\s*- if:)");
  static const Regex counter_sign(R"((?m)^\s*\{%|^test:|#\s*\[)");
  const std::string text = read_text(file);
  return sign.search(text) && !counter_sign.search(text);
}

/// Hidden folders and output folders are left out.
void collect_recipes(const fs::path& folder, std::vector<fs::path>& found) {
  if (recipe_file_in(folder)) return found.push_back(folder);
  std::vector<fs::path> children;
  for (const auto& entry : fs::directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (entry.is_directory() && !entry.is_symlink() && !is_hidden) children.push_back(entry.path());
  }
  std::ranges::sort(children);
  for (const fs::path& child : children) {
    if (!recipe_file_in(child) && python::is_project(child)) {
      found.push_back(child);
    } else if (!fs::exists(child / "conda-meta") && !fs::exists(child / "noarch" / "repodata.json")) {
      collect_recipes(child, found);
    }
  }
}

std::vector<Job> evaluate(const fs::path& path, const RenderOptions& options, Reporter& reporter) {
  const auto inner = fs::is_directory(path) ? recipe_file_in(path) : std::nullopt;
  if (!inner && python::is_project(path)) return python::render(path, options, reporter);
  if (!inner && fs::is_directory(path)) {
    const std::vector<fs::path> below = find_recipes(path);
    if (below.size() == 1) return evaluate(below.front(), options, reporter);
    throw InputError(fmt::format("{} holds {} recipes", path.string(), below.size()), "name one of them");
  }
  const fs::path file = inner.value_or(path);
  warn_of_letter_case(file.parent_path(), reporter);
  try {
    return is_recipe_yaml(file) ? v1::render(file, options, reporter) : meta::render(file, options, reporter);
  } catch (const InputError& error) {
    if (!error.where().file.empty()) throw;
    throw InputError({.file = file}, error.what(), error.hint());
  }
}

void require_existing(const fs::path& path) {
  if (fs::exists(path) || python::is_remote(path)) return;
  const std::string name = path;
  std::string hint;
  // Such as NAME=1, NAME@1 and NAME[extra]==1.
  static const Regex near_requirement(R"(\s*([A-Za-z0-9][\w.-]*) *[=@\[<>][^/]*)");
  const auto near = near_requirement.full_match(name);
  if (near || (spec::is_project_name(name) && !path.has_extension())) {
    hint = fmt::format("for a project on pip's index write {0}==VERSION, or '{0}==*' for its newest release",
                       near ? (*near)[1] : name);
  }
  if (name.contains("://")) {
    const bool is_archive = name.ends_with(".tar.gz") || name.ends_with(".zip");
    hint = is_archive ? "download the archive, and name its file"
                      : "for a Python project in git write git+URL or git+URL@REF";
  }
  throw InputError(fmt::format("there is no recipe at {}", name), hint);
}

/// The file itself may be a link: what it names is relative to the link's folder.
fs::path with_real_folder(const fs::path& recipe) {
  const fs::path whole = fs::absolute(recipe);
  return fs::is_directory(whole) ? fs::canonical(whole) : fs::canonical(whole.parent_path()) / whole.filename();
}

/// One value for the key, from `--variants` or a plan's axis, means what `--target-platform` does.
RenderOptions with_platform_of_variants(RenderOptions options) {
  const auto given = options.variants.find("target_platform");
  if (options.target_platform.empty() && given != options.variants.end() && given->second.size() == 1) {
    options.target_platform = given->second.front();
  }
  return options;
}

void warn_of_identifiers(const Job& job, Reporter& reporter) {
  for (const Output& output : job.outputs) {
    for (const std::string& problem : spec::identifier_problems(output.name, output.version, output.build_string)) {
      reporter.warning(output.where, problem);
    }
  }
}

}  // namespace

std::vector<Job> render(const fs::path& recipe, const RenderOptions& options, Reporter& reporter) {
  require_existing(recipe);
  const RenderOptions for_platform = with_platform_of_variants(options);
  if (!for_platform.target_platform.empty()) variant::check_platform(for_platform.target_platform);
  WarnOnce once(reporter);
  std::vector<Job> jobs = python::is_remote(recipe) ? python::render(recipe, for_platform, once)
                                                    : evaluate(with_real_folder(recipe), for_platform, once);
  for (Job& job : jobs) {
    job.build_platform = options.build_platform;
    complete(job, for_platform);
    if (job.format != Format::python_project) warn_of_identifiers(job, once);
  }
  return jobs;
}

std::vector<fs::path> find_recipes(const fs::path& path) {
  require_existing(path);
  if (!fs::is_directory(path) || python::is_project(path)) return {path};
  std::vector<fs::path> found;
  collect_recipes(path, found);
  if (found.empty()) {
    throw InputError(fmt::format("there is no recipe in {}", path.string()),
                     "a recipe is a meta.yaml, a recipe.yaml or a Python project; `pkgbuild init` starts one");
  }
  return found;
}

}  // namespace pkgbuild::recipe
