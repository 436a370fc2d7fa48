#include "output.hpp"

#include <algorithm>

#include "build_string.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "pkgbuild/spec/record.hpp"
#include "pkgbuild/spec/version.hpp"

namespace pkgbuild::recipe::meta {
namespace {

/// `text` goes into a file name, so it holds only letters, digits and `others`.
void check_characters(const std::string& text, std::string_view others, std::string_view what, const Location& where) {
  const auto is_allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.contains(c);
  };
  if (!text.empty() && !text.starts_with('.') && std::ranges::all_of(text, is_allowed)) return;
  throw InputError(where, fmt::format("`{}` is no valid {}", text, what),
                   fmt::format("use letters, digits and the characters {}", others));
}

std::string name_of(const Package& package) {
  const yaml::Node& node = package.sections.name;
  std::string name = package.document.text_of(node);
  check_characters(name, "-_.+", "package name", node.where());
  if (name != lower(name))
    throw InputError(node.where(), fmt::format("the package name `{}` has capital letters", name));
  return name;
}

/// A cross compiler's run-time libraries are for another platform than the compiler.
std::string subdir_of(const Package& package) {
  std::string subdir = package.sections.entry["target"].text_or(package.variant.at("target_platform"));
  if (subdir != "noarch") variant::check_platform(subdir);
  return subdir;
}

std::vector<Pin> pins_as_built(const Output& output, const variant::Config& config) {
  auto patterns = config.pin_run_as_build;
  if (output.pins_numpy) patterns.try_emplace("numpy", "x.x", "x.x");
  if (output.rules.noarch == "python" || output.rules.python_version_independent) patterns.erase("python");
  std::vector<Pin> pins;
  for (const auto& [name, pattern] : patterns) {
    pins.push_back({.name = name, .lower_bound = pattern.min_pin, .upper_bound = pattern.max_pin});
  }
  return pins;
}

/// What stands for a package's version in the build string until the solve: its constraint, or the variant's value.
std::optional<std::string> declared_version(std::string_view name, const Package& package, const Step& step) {
  std::optional<std::string> version;
  for (const Requirement& requirement : package.sections.requirements.contains("host") ? step.host : step.build) {
    if (spec::name_of(requirement.spec) != name) continue;
    if (!version) version = value_or(package.variant, replace_all(name, "-", "_"));
    if (const Strings parts = words(requirement.spec); parts.size() > 1) version = parts[1];
  }
  return version;
}

void set_build_string(Output& output, const Package& package, const Usage& usage, const RenderOptions& options) {
  const yaml::Node given = package.sections.build["string"];
  output.build_string = package.document.text_of(given);
  if (output.build_string.empty()) {
    output.build_string_pattern =
        default_build_string(options.target, languages_placeholder, hash_placeholder, output.build_number);
  } else {
    check_characters(output.build_string, "_.+", "build string", given.where());
    if (usage.asks_for_hash) output.build_string_pattern = output.build_string;
  }
  const Strings run = specs_of(output.run);
  output.hashed = with_virtual_packages(output.hashed, run);
  output.build_string = build_string(
      output, output.hashed, run, [&](std::string_view name) { return declared_version(name, package, output.step); });
}

}  // namespace

std::string version_of(const Sections& sections, const Document& document, const Overrides& overrides) {
  return overrides.version ? *overrides.version : document.text_of(sections.version);
}

std::int64_t number_of(const Sections& sections, const Document& document, const Overrides& overrides) {
  if (overrides.build_number) return *overrides.build_number;
  const yaml::Node number = sections.build["number"];
  if (document.text_of(number).empty()) return 0;
  if (number.integer_or(0) < 0) throw InputError(number.where(), "the build number is negative");
  return number.integer_or(0);
}

Output read_output(const Package& package, const Usage& usage, const variant::Config& config,
                   const RenderOptions& options) {
  const Sections& sections = package.sections;
  Output output;
  output.name = name_of(package);
  output.where = sections.name.where();
  output.version = version_of(sections, package.document, options.overrides);
  if (output.version.empty()) throw InputError(output.where, fmt::format("`{}` has no version", output.name));
  check_characters(output.version, "_.+!", "version", sections.version.where());
  if (!spec::is_version(output.version)) {
    throw InputError(sections.version.where(), fmt::format("`{}` is no valid version", output.version));
  }
  output.build_number = number_of(sections, package.document, options.overrides);
  output.variant = variant::subset(package.variant, usage.keys);
  output.pins_numpy = usage.pins_numpy;
  output.hashed = with_target_keys(hashed_keys(output.variant, config, usage.pins_numpy), options);
  output.rules = read_rules(package);
  output.subdir = output.rules.noarch.empty() ? subdir_of(package) : "noarch";
  output.step = read_step(package, usage.names_compiler);
  read_run_requirements(output, package);
  output.run_as_build = pins_as_built(output, config);
  const bool has_outputs = !package.document.root["outputs"].items().empty();
  output.step.script = has_outputs ? output_script(package) : top_level_script(package);
  output.tests = read_tests(package, output.step);
  read_description(output, package);
  set_build_string(output, package, usage, options);
  return output;
}

}  // namespace pkgbuild::recipe::meta
