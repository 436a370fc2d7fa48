#include "output.hpp"

#include "../front_end.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/record.hpp"
#include "requirements.hpp"
#include "sources.hpp"
#include "tests.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

using yaml::Node;

constexpr std::int64_t max_down_prioritization = 1000;

ScriptFolder script_folder(const Session& session) {
  return {.path = session.folder, .extension = session.options.target_platform.starts_with("win") ? ".bat" : ".sh"};
}

Strings names_in(const Node& list) {
  Strings names;
  for (const auto& requirement : read_requirements(list)) names.push_back(lower(spec::name_of(requirement.spec)));
  return names;
}

Requirements pinned_by_variant(const Node& list, const variant::Variant& variant) {
  auto requirements = read_requirements(list);
  for (auto& requirement : requirements) {
    const auto value = variant.find(normalized_key(lower(requirement.spec)));
    if (is_bare(requirement) && value != variant.end())
      requirement.spec = spec_with_variant(requirement.spec, value->second);
  }
  return requirements;
}

Step read_step(const Node& requirements, const ScriptSection& section, const variant::Variant& variant,
               const Session& session) {
  Step step{.build = pinned_by_variant(requirements["build"], variant),
            .host = pinned_by_variant(requirements["host"], variant),
            .ignore_run_exports = names_in(requirements["ignore_run_exports"]["by_name"]),
            .ignore_run_exports_from = names_in(requirements["ignore_run_exports"]["from_package"]),
            .script = section.script,
            .environment = variant_variables(variant),
            .secret_variables = section.secrets};
  for (const auto& [key, text] : variant) {
    if (session.variant_value(key, text).is_boolean()) step.environment[key] = lower(text);
  }
  for (const auto& [name, value] : section.environment) step.environment[name] = value;
  return step;
}

RunExports read_run_exports(const Node& node) {
  if (!node.is_map() || node.contains("pin_subpackage") || node.contains("pin_compatible")) {
    return {.weak = read_requirements(node)};
  }
  return {.weak = read_requirements(node["weak"]),
          .strong = read_requirements(node["strong"]),
          .noarch = read_requirements(node["noarch"]),
          .weak_constrains = read_requirements(node["weak_constraints"]),
          .strong_constrains = read_requirements(node["strong_constraints"])};
}

/// `true` is every file, and `false` none.
Strings patterns_or_all(const Node& node, bool fallback) {
  if (node.is_list()) return node.texts();
  return node.boolean_or(fallback) ? Strings{"**"} : Strings{};
}

std::string one_of(const Node& node, const Strings& choices) {
  if (node.is_null() || contains(choices, node.text())) return node.text_or("");
  throw InputError(node.where(), fmt::format("expected {}, but found '{}'", join(choices, " or "), node.text()));
}

/// rattler-build takes a `$` that names no group, as in "$(NAME)", for itself. Our regular expressions need it doubled.
std::string with_literal_dollars(std::string_view replacement) {
  return Regex(R"(\$\$|\$(?![\w{]))").replace(replacement, "$$$$");
}

std::vector<payload::Rules::Replacement> read_replacements(const Node& list) {
  std::vector<payload::Rules::Replacement> replacements;
  for (const auto& item : list.items()) {
    const auto regex = item.required("regex");
    try {
      const Regex checked(regex.text());
    } catch (const InputError& error) {
      throw InputError(regex.where(), error.what());
    }
    replacements.push_back({.files = item.required("files").texts(),
                            .regex = regex.text(),
                            .replacement = with_literal_dollars(item["replacement"].text_or(""))});
  }
  return replacements;
}

payload::Rules read_rules(const Node& build) {
  const auto python = build["python"];
  const auto linking = build["dynamic_linking"];
  const auto detection = build["prefix_detection"];
  const auto noarch = contains({"none", "false"}, lower(build["noarch"].text_or(""))) ? Node() : build["noarch"];
  const auto rpaths = linking["rpaths"].texts();
  payload::Rules rules{.dialect = payload::Dialect::rattler_build,
                       .always_include_files = build["always_include_files"].texts(),
                       .noarch = one_of(noarch, {"python", "generic"}),
                       .python_version_independent = python["version_independent"].boolean_or(false),
                       .entry_points = python["entry_points"].texts(),
                       .skip_compile_pyc = python["skip_pyc_compilation"].texts(),
                       .no_link = build["always_copy_files"].texts(),
                       .binary_relocation = patterns_or_all(linking["binary_relocation"], true),
                       .rpaths = rpaths.empty() ? Strings{"lib"} : rpaths,
                       .rpath_allowlist = linking["rpath_allowlist"].texts(),
                       .detect_binary_files_with_prefix = !detection["ignore_binary_files"].boolean_or(false),
                       .has_prefix_files = detection["force_file_type"]["text"].texts(),
                       .binary_has_prefix_files = detection["force_file_type"]["binary"].texts(),
                       .ignore_prefix_files = patterns_or_all(detection["ignore"], false),
                       .replacements = read_replacements(build["post_process"])};
  if (const auto files = read_patterns(build["files"]); !files.include.empty() || !files.exclude.empty()) {
    rules.files = {.include = files.include.empty() ? Strings{"**"} : files.include, .exclude = files.exclude};
  }
  return rules;
}

Json read_about(const Node& about, const Node& extra) {
  static const StringMap names = {{"homepage", "home"},
                                  {"repository", "dev_url"},
                                  {"documentation", "doc_url"},
                                  {"license", "license"},
                                  {"license_family", "license_family"},
                                  {"summary", "summary"},
                                  {"description", "description"}};
  Json json = Json::Object{};
  for (const auto& [key, name] : names) {
    if (!about[key].is_null()) json.set(name, trim(about[key].text()));
  }
  if (!extra.entries().empty()) json.set("extra", yaml::to_json(extra));
  return json;
}

/// Each tracked feature makes a solver like the package less.
std::string track_features(const std::string& name, const Node& down_prioritization) {
  const auto count = down_prioritization.integer_or(0);
  if (count > max_down_prioritization || count < -max_down_prioritization) {
    throw InputError(down_prioritization.where(), fmt::format("the limit is {}", max_down_prioritization));
  }
  Strings features;
  for (std::int64_t index = 0; index < std::abs(count); ++index)
    features.push_back(fmt::format("{}-p-{}", name, index));
  return join(features, " ");
}

Json read_index_keys(const Draft& draft, const Json& about) {
  const auto build = draft.sections["build"];
  Json index = Json::Object{};
  for (const char* key : {"license", "license_family"}) {
    if (about.contains(key)) index.set(key, about[key]);
  }
  const auto features = track_features(draft.name, build["variant"]["down_prioritize_variant"]);
  if (!features.empty()) index.set("track_features", features);
  if (const auto path = build["python"]["site_packages_path"]; !path.is_null()) {
    if (draft.name != "python") throw InputError(path.where(), "only a package named python has a site_packages_path");
    index.set("python_site_packages_path", path.text());
  }
  if (const auto flags = build["flags"].texts(); !flags.empty()) index.set("flags", flags);
  const auto extras = draft.sections["requirements"]["extras"];
  for (const auto& extra : extras.entries()) {
    index.member("extra_depends").set(extra.key, specs_of(read_requirements(extra.value)));
  }
  return index;
}

/// The audit checks every package for overlinking, whatever the recipe says.
void check_linking_behaviors(const Node& linking) {
  one_of(linking["overlinking_behavior"], {"ignore", "error"});
  if (const auto node = linking["overdepending_behavior"]; one_of(node, {"ignore", "error"}) == "error") {
    throw InputError(node.where(), "pkgbuild does not look for run requirements that no binary needs",
                     "remove this key");
  }
}

std::int64_t read_build_number(const Node& node) {
  const auto number = node.integer_or(0);
  if (number < 0) throw InputError(node.where(), "a build number cannot be negative");
  return number;
}

}  // namespace

Output read_output(const Draft& draft) {
  const auto& session = draft.scope.session();
  const auto build = draft.sections["build"];
  const auto requirements = draft.sections["requirements"];
  const auto variant = variant::subset(draft.scope.variant(), draft.keys);
  const auto script = read_script(build["script"], script_folder(session), draft.has_default_script ? "build" : "");

  check_linking_behaviors(build["dynamic_linking"]);

  Output output{.name = draft.name,
                .version = draft.version,
                .build_number = session.options.overrides.build_number.value_or(read_build_number(build["number"])),
                .variant = variant,
                .step = read_step(requirements, script, variant, session),
                .run = read_requirements(requirements["run"]),
                .run_constrained = read_requirements(requirements["run_constraints"]),
                .run_exports = read_run_exports(requirements["run_exports"]),
                .rules = read_rules(build),
                .missing_dso_allowlist = build["dynamic_linking"]["missing_dso_allowlist"].texts(),
                .tests = read_tests(draft.sections["tests"], script_folder(session)),
                .license_files = draft.sections["about"]["license_file"].texts(),
                .about = read_about(draft.sections["about"], draft.sections["extra"]),
                .settings = yaml::to_json(draft.sections["extra"]["pkgbuild"]),
                .where = draft.where};
  output.subdir = output.rules.noarch.empty() ? session.options.target_platform : "noarch";
  output.index = read_index_keys(draft, output.about);
  output.step.merge_build_host = build["merge_build_and_host_envs"].boolean_or(false);
  if (output.rules.python_version_independent) {
    output.step.ignore_run_exports.emplace_back("python");
    output.step.ignore_run_exports_from.emplace_back("python");
  }
  output.step.inherits_run_exports = draft.inherits_run_exports;
  return output;
}

std::vector<Step> read_stages(const Draft& draft) {
  const auto& session = draft.scope.session();
  std::vector<Step> steps;
  variant::KeySet keys;
  for (const auto& stage : draft.stages) {
    const bool is_package = !stage.version.empty();
    keys.insert(stage.keys.begin(), stage.keys.end());
    const auto script = read_script(stage.script, script_folder(session), is_package ? "" : "build");
    auto& step = steps.emplace_back(
        read_step(stage.requirements, script, variant::subset(draft.scope.variant(), keys), session));
    step.inherits_run_exports = stage.inherits_run_exports;
    step.merge_build_host = stage.merge_build_host;
    if (is_package) step.environment.insert({{"PKG_NAME", stage.name}, {"PKG_VERSION", stage.version}});
  }
  return steps;
}

}  // namespace pkgbuild::recipe::v1
