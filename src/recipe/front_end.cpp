// The variant of a render, and the variables that follow from it.
#include "front_end.hpp"

#include <algorithm>

#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::recipe {
namespace {

/// Scripts get a key as text, and compare it with True or with true as their own variant files have it.
std::string spelled_as_in(const variant::Config& config, const std::string& key, std::string value) {
  const auto axis = config.axes.find(key);
  if (axis == config.axes.end() || (value != "true" && value != "false")) return value;
  const std::string& sample = axis->second.values.front();
  if (sample == "True" || sample == "False") return value == "true" ? "True" : "False";
  return value;
}

/// Whether the two start alike and differ by one letter, or by the order of two.
bool is_slip_for(const std::string& word, const std::string& meant) {
  const auto [left, right] = std::ranges::mismatch(word, meant);
  std::string rest(left, word.end());
  std::string meant_rest(right, meant.end());
  while (!rest.empty() && !meant_rest.empty() && rest.back() == meant_rest.back()) {
    rest.pop_back();
    meant_rest.pop_back();
  }
  const bool is_swap = rest.size() == 2 && std::ranges::is_permutation(rest, meant_rest);
  return lower(word) == lower(meant) ||
         (left != word.begin() && (is_swap || std::max(rest.size(), meant_rest.size()) <= 1));
}

}  // namespace

std::string leading_parts(std::string_view version, std::size_t count, std::string_view separator) {
  Strings parts = words(version.substr(0, version.find(' ')), ".*");
  if (parts.size() > count) parts.resize(count);
  return join(parts, separator);
}

variant::Config configure(const variant::Config& defaults, const std::vector<variant::Config>& files,
                          const RenderOptions& options) {
  std::vector<variant::Config> layers = {defaults};
  if (options.target) {
    for (const auto& [key, value] : variant::default_keys(*options.target, options.target_platform)) {
      layers[0].axes[key] = {.values = {value}};
    }
  }
  layers.insert(layers.end(), files.begin(), files.end());
  layers.push_back(variant::config_from_values(options.variants));
  variant::Config config = variant::combine(layers);
  if (!options.target_platform.empty()) variant::force(config, "target_platform", options.target_platform);
  if (options.target) {
    for (const auto& [key, value] : variant::forced_keys(*options.target)) {
      variant::force(config, key, spelled_as_in(config, key, value));
    }
  }
  return config;
}

variant::KeySet words_as_keys(std::string_view recipe_text) {
  static const Regex word(R"([A-Za-z_][\w-]*)");
  variant::KeySet found;
  for (const Regex::Match& match : word.find_all(recipe_text)) found.insert(replace_all(match[0], "-", "_"));
  return found;
}

void warn_of_misspelt_keys(const std::vector<variant::Config>& files, const variant::KeySet& mentioned,
                           std::string_view recipe_text, Reporter& reporter) {
  // A distribution's file pins hundreds of packages that this recipe does not need, many with similar names.
  constexpr std::size_t largest_own_file = 100;
  constexpr std::size_t shortest_key = 4;
  static const Regex compiler_key(R"(\w+_(compiler|stdlib)(_version)?)");
  Strings known = words(
      "python python_min python_impl numpy perl lua r_base target_platform channel_sources channel_targets zip_keys "
      "extend_keys pin_run_as_build ignore_version ignore_build_only_deps cdt_name cuda_version c_compiler "
      "c_compiler_version cxx_compiler cxx_compiler_version cuda_compiler cuda_compiler_version c_stdlib "
      "c_stdlib_version");
  // Other words of the recipe, such as its packages, are often one letter away from a pin that is for another recipe.
  static const Regex expression(R"(\{\{.*?\}\}|\{%.*?%\}|#\s*\[.*\]|\bif:.*)");
  static const Regex variable(R"((?<![\w.'"-])[A-Za-z_]\w*+(?![('"-]))");
  for (const Regex::Match& found : expression.find_all(recipe_text)) {
    for (const Regex::Match& name : variable.find_all(found[0])) known.push_back(name[0]);
  }
  for (const variant::Config& file : files) {
    if (file.axes.size() > largest_own_file) continue;
    for (const auto& [key, axis] : file.axes) {
      if (key.size() < shortest_key || contains(known, key) || mentioned.contains(key) || compiler_key.full_match(key))
        continue;
      const auto meant = nearest(key, known);
      if (!meant || !is_slip_for(key, *meant) ||
          std::ranges::any_of(files, [&](const auto& each) { return each.axes.contains(*meant); }))
        continue;
      reporter.warning(axis.where, fmt::format("the variant key `{}` is not used; did you mean `{}`?", key, *meant));
    }
  }
}

Environment recipe_environment(const RenderOptions& options) {
  if (!options.target) return options.environment;
  const bool is_rocm = options.target->toolchain.backend == variant::Backend::rocm;
  const char* own_home = is_rocm ? "${ROCM_PATH}" : "${CUDA_HOME}";
  Environment environment =
      variant::target_variables(*options.target, is_solved(options.target->toolchain) ? "${BUILD_PREFIX}" : own_home);
  environment.insert(options.environment.begin(), options.environment.end());
  return environment;
}

std::string cdt_spec(const std::string& package, std::string_view platform,
                     const std::function<std::optional<std::string>(std::string_view)>& key) {
  const StringMap intel = {{"64", "x86_64"}, {"32", "i686"}};
  const std::string machine = split(platform, '-').back();
  const std::size_t name_end = std::min(package.find(' '), package.size());
  return fmt::format("{}-{}-{}{}", package.substr(0, name_end),
                     key("cdt_name").value_or(intel.contains(machine) ? "cos6" : "cos7"),
                     key("cdt_arch").value_or(value_or(intel, machine, machine)), package.substr(name_end));
}

bool agree(const variant::Variant& left, const variant::Variant& right) {
  return std::ranges::all_of(left, [&](const auto& entry) {
    const auto other = right.find(entry.first);
    return other == right.end() || other->second == entry.second;
  });
}

Environment variant_variables(const variant::Variant& variant) {
  Environment variables = variant;
  if (const auto python = variant.find("python"); python != variant.end()) {
    variables["PY_VER"] = leading_parts(python->second, 2);
    variables["CONDA_PY"] = leading_parts(python->second, 2, "");
    variables["PY3K"] = python->second.starts_with('2') ? "0" : "1";
  }
  if (const auto numpy = variant.find("numpy"); numpy != variant.end()) {
    variables["NPY_VER"] = leading_parts(numpy->second, 2);
    variables["CONDA_NPY"] = leading_parts(numpy->second, 2, "");
  }
  for (const auto& [key, name] : StringMap{{"perl", "PERL"}, {"lua", "LUA"}, {"r_base", "R"}}) {
    if (!variant.contains(key)) continue;
    variables[name + "_VER"] = variables["CONDA_" + name] = leading_parts(variant.at(key), key == "r_base" ? 3 : 2);
  }
  return variables;
}

}  // namespace pkgbuild::recipe
