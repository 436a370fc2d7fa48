#include "snapshot.hpp"

#include <set>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "pkgbuild/source/git.hpp"

namespace pkgbuild::recipe {
namespace {

constexpr std::array documents_in_about{"readme", "prelink_message"};

Strings names_in(const Json& value) {
  return value.is_string() ? Strings{value.string()} : value.strings();
}

/// What follows each RECIPE_DIR in a script, with a wildcard for each variable.
Strings mentions_in(const std::string& text) {
  static const Regex mention(R"(RECIPE_DIR\b[}"' ]*?(/[^\s;&|<>()`,]*|(?![}"' ]*/)))");
  static const Regex variable(R"(\$\{[^}]*\}?|\$\w*|\{[^}]*\}?)");
  Strings paths;
  for (const Regex::Match& match : mention.find_all(text))
    paths.push_back("." + variable.replace(join(words(match[1], "\"'\\"), ""), "*"));
  return paths;
}

Strings patterns_of(const Job& job) {
  Strings patterns{job.recipe_file, "conda_build_config.yaml", "variants.yaml"};
  const auto add_script = [&](const Script& script) {
    patterns.push_back(script.where.file);
    append(patterns, mentions_in(script.text));
  };
  for (const Step* step : shared_steps(job)) add_script(step->script.value_or(Script()));
  for (const Output& output : job.outputs) {
    add_script(output.step.script.value_or(Script()));
    append(patterns, output.license_files);
    for (const char* key : documents_in_about) append(patterns, names_in(output.about[key]));
    for (const auto& [action, file] : output.rules.link_scripts) patterns.push_back(file);
    for (const Test& test : output.tests) append(patterns, test.recipe_files);
  }
  std::erase(patterns, "");
  return patterns;
}

fs::path relative_to(const fs::path& folder, const fs::path& path) {
  const fs::path relative = (path.is_absolute() ? path.lexically_relative(folder) : path).lexically_normal();
  return relative.has_filename() ? relative : relative.parent_path();
}

std::vector<fs::path> matches_of(const fs::path& folder, const fs::path& pattern) {
  std::vector<fs::path> found{"."};
  std::error_code unreadable;
  for (const fs::path& part : pattern) {
    for (const fs::path& parent : std::exchange(found, {})) {
      if (fs::exists(folder / parent / part, unreadable)) found.push_back((parent / part).lexically_normal());
      if (part.native().find_first_of("*?[") == std::string::npos) continue;
      for (const fs::path& entry : fs::directory_iterator(folder / parent, unreadable)) {
        if (wildcard_match(part.native(), entry.filename().native()) && fs::exists(entry, unreadable))
          found.push_back((parent / entry.filename()).lexically_normal());
      }
    }
  }
  return found;
}

std::size_t levels_up(const fs::path& relative) {
  return std::ranges::count(relative, fs::path(".."));
}

/// `cd $RECIPE_DIR/..` means the project around the recipe, and never all of a home folder.
bool may_take(const fs::path& folder, const fs::path& relative) {
  const fs::path whole = fs::weakly_canonical(folder / relative);
  if (levels_up(relative) == 0 || !is_inside(folder, whole)) return true;
  const auto checkout = source::checkout_around(folder);
  return checkout && is_inside(whole, checkout->top);
}

}  // namespace

Strings named_files(const Job& job) {
  if (job.format == Format::python_project) return {};
  const fs::path folder = job.recipe_file.parent_path();
  constexpr std::uintmax_t largest_script = 1 << 20;
  std::set<std::string> named;
  Strings patterns = patterns_of(job);
  for (std::size_t index = 0; index < patterns.size(); ++index) {
    for (const fs::path& path : matches_of(folder, relative_to(folder, patterns[index]))) {
      const fs::path file = folder / path;
      if (!named.insert(relative_to(folder, path)).second || !fs::is_regular_file(file)) continue;
      if (file != job.recipe_file && fs::file_size(file) < largest_script)
        append(patterns, mentions_in(read_file(file)));
    }
  }
  return {named.begin(), named.end()};
}

Snapshot take_snapshot(const Job& job, const Strings& named, const fs::path& source_folder,
                       source::FetchOptions options) {
  if (job.format == Format::python_project) return {};
  const fs::path folder = job.recipe_file.parent_path();
  Snapshot snapshot{.recipe_name = job.recipe_file.filename()};
  // Output folders of other builds: otherwise each package would be an input of the next.
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    std::error_code unreadable;
    if (fs::exists(entry / "noarch/repodata.json", unreadable)) options.ignored.push_back(entry);
  }
  if (fs::is_directory(source_folder) && is_inside(source_folder, folder))
    snapshot.source_at = source_folder.lexically_relative(folder);
  for (const fs::path path : named) {
    const bool is_apart = levels_up(path) > 0 || (snapshot.source_at && is_inside(folder / path, source_folder));
    if (!is_apart || !may_take(folder, path)) continue;
    snapshot.parts.push_back({.folder = fs::is_directory(folder / path) ? path : path.parent_path(),
                              .files = source::snapshot_folder(folder / path, options)});
  }
  if (snapshot.source_at == ".") return snapshot;

  if (snapshot.source_at) options.ignored.push_back(source_folder);
  snapshot.parts.push_back({.files = source::snapshot_folder(folder, options)});
  if (job.format == Format::recipe_yaml) {
    std::ranges::set_difference(source::list_path({.path = folder}, options),
                                source::list_path({.path = folder, .use_gitignore = true}, options),
                                std::back_inserter(snapshot.git_ignored));
  }
  return snapshot;
}

fs::path lay_out(const Snapshot& snapshot, const Job& job, const fs::path& root, const source::FetchOptions& options,
                 Reporter& reporter) {
  std::size_t depth = 0;
  for (const Snapshot::Part& part : snapshot.parts) depth = std::max(depth, levels_up(part.folder));
  fs::path folder = root;
  for (std::size_t level = 0; level < depth; ++level) folder /= ".recipe";
  fs::create_directories(folder);
  if (snapshot.source_at) {
    source::Source first = job.sources.front();
    first.folder = *snapshot.source_at;
    first.patches.clear();
    source::lay_out({first}, folder, options, reporter);
  }
  for (const Snapshot::Part& part : snapshot.parts)
    source::lay_out(part.files, (folder / part.folder).lexically_normal(), options);
  return folder;
}

Job with_recipe_in(const fs::path& folder, Job job) {
  const auto moved = [&, original = job.recipe_file.parent_path()](const fs::path& path) {
    return path.is_absolute() ? (folder / relative_to(original, path)).lexically_normal() : path;
  };
  job.recipe_file = moved(job.recipe_file);
  for (Output& output : job.outputs) {
    for (std::string& file : output.license_files) file = moved(file);
    for (auto& [action, file] : output.rules.link_scripts) file = moved(file);
  }
  return job;
}

}  // namespace pkgbuild::recipe
