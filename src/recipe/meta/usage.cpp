#include "usage.hpp"

#include <algorithm>

#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe::meta {
namespace {

Lines lines_of(const Sections& sections, const Outline& outline) {
  Lines lines = sections.is_top_level ? outline.without_outputs() : Lines{};
  if (!sections.entry.is_null()) {
    std::ranges::copy(outline.output(sections.index, sections.entry.where().line), std::back_inserter(lines));
  }
  return lines;
}

bool lists(const yaml::Node& requirements, const std::string& key) {
  return std::ranges::any_of(
      requirements.texts(), [&](const std::string& spec) { return replace_all(spec::name_of(spec), "-", "_") == key; });
}

/// A package that is only needed to run makes no variant, and neither does a Python that is only a build tool.
bool is_immaterial(const std::string& key, const yaml::Node& requirements, const variant::Config& config) {
  if (lists(requirements["host"], key)) return false;
  const bool in_build = lists(requirements["build"], key);
  // conda-build decides this before it knows any pin's range.
  const auto is_bare = [&](const std::string& spec) {
    return spec == key || spec.starts_with(fmt::format("{} {}", key, pin_marker));
  };
  if (std::ranges::any_of(requirements["run"].texts(), is_bare)) return !in_build;
  return in_build && contains(config.extended.at("ignore_build_only_deps"), key);
}

std::vector<fs::path> scripts_of(const Package& package) {
  if (!package.sections.is_top_level) return {package.folder / package.sections.entry["script"].text_or("")};
  if (package.is_for_windows()) return {package.folder / "build.sh", package.folder / "bld.bat"};
  return {package.folder / "build.sh"};
}

}  // namespace

Usage find_usage(const Package& package, const Outline& written, const Outline& selected, KeyFinder& finder,
                 const variant::Config& config) {
  const Sections& sections = package.sections;
  const Lines lines = lines_of(sections, selected);
  Lines requirements = requirements_part(lines);

  variant::KeySet keys = finder.in_selectors(lines_of(sections, written));
  keys.merge(finder.in_text(lines));
  for (const std::string& key : finder.in_text(requirements)) {
    if (is_immaterial(key, sections.requirements, config)) keys.erase(key);
  }
  for (const fs::path& script : scripts_of(package)) keys.merge(variant::KeySet(finder.in_script(script)));
  if (!is_on(sections.build["noarch"])) keys.insert("target_platform");
  keys.insert("channel_targets");
  for (const std::string& key : sections.build["force_ignore_keys"].texts()) keys.erase(key);
  for (const std::string& key : sections.build["force_use_keys"].texts()) keys.insert(key);

  static const Regex compiler(R"(\{\{\s*compiler\()");
  static const Regex numpy_pin(R"(numpy\s*x\.x|pin_compatible\(['"]numpy.*max_pin=['"]x\.x['"])");
  static const Regex hash(R"(h\{\{\s*PKG_HASH\s*\}\})");
  requirements.erase(std::ranges::find(requirements, "test:", [](std::string_view line) { return trim(line); }),
                     requirements.end());
  return {.keys = std::move(keys),
          .names_compiler = any_matches(requirements, compiler),
          .pins_numpy = any_matches(requirements, numpy_pin),
          .asks_for_hash = any_matches(lines, hash) || any_matches(selected.head(), hash)};
}

}  // namespace pkgbuild::recipe::meta
