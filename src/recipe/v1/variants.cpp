#include "variants.hpp"

#include "../front_end.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

/// The only name under which rattler-build reads selectors.
constexpr std::string_view conda_build_file = "conda_build_config.yaml";

variant::Config with_normalized_keys(variant::Config config) {
  decltype(config.axes) axes;
  for (auto& [key, axis] : config.axes) axes[normalized_key(key)] = std::move(axis);
  config.axes = std::move(axes);
  for (auto& group : config.zip_keys) {
    for (auto& key : group) key = normalized_key(key);
  }
  return config;
}

/// Only booleans have a type in conda_build_config.yaml and on the command line.
void note_booleans(std::string_view key, const Strings& values, Session& session) {
  auto& typed = session.typed_values[normalized_key(key)] = values;
  std::erase_if(typed, [](const std::string& value) { return !plain_value(value).is_boolean(); });
}

variant::Config load_with_selectors(const fs::path& file, Session& session) {
  const auto names = variant::selector_names(session.options.target_platform, session.options.build_platform,
                                             recipe_environment(session.options));
  auto config = variant::load_config(file, names, session.reporter);
  for (const auto& [key, axis] : config.axes) note_booleans(key, axis.plain ? axis.values : Strings{}, session);
  return config;
}

variant::Config load_with_conditions(const fs::path& file, Session& session) {
  const variant::Variant no_variant;
  const auto root = Scope(session, no_variant).evaluate(yaml::load(file));
  for (const auto& [key, values, where] : root.entries()) {
    auto& typed = session.typed_values[normalized_key(key)] = {};
    for (const auto& value : values.items()) {
      if (value.is_scalar() && !value.is_quoted()) typed.push_back(value.text());
    }
  }
  return variant::config_from_yaml(root);
}

std::vector<fs::path> variant_files(const Session& session) {
  auto files = session.options.variant_files;
  for (const auto& own : {session.folder / "variants.yaml", session.folder / conda_build_file}) {
    if (!fs::is_regular_file(own)) continue;
    files.insert(files.begin(), own);
    break;
  }
  return files;
}

std::vector<variant::Config> load_files(Session& session) {
  std::vector<variant::Config> layers;
  for (const auto& file : variant_files(session)) {
    layers.push_back(with_normalized_keys(file.filename() == conda_build_file ? load_with_selectors(file, session)
                                                                              : load_with_conditions(file, session)));
  }
  return layers;
}

}  // namespace

variant::Config load_variants(const fs::path& recipe, Session& session) {
  const auto layers = load_files(session);
  const auto text = read_text(recipe);
  warn_of_misspelt_keys(layers, words_as_keys(text), text, session.reporter);
  auto options = session.options;
  options.variants.clear();
  for (const auto& [key, values] : session.options.variants) options.variants[normalized_key(key)] = values;

  auto config = with_normalized_keys(configure({}, layers, options));
  if (!config.axes.contains("build_platform")) variant::force(config, "build_platform", options.build_platform);
  for (const auto& [key, axis] : config.axes) {
    if (axis.where.file.empty()) note_booleans(key, axis.values, session);
  }
  return config;
}

std::optional<std::string> platform_of_variant_files(Session& session) {
  std::optional<std::string> platform;
  for (const auto& layer : load_files(session)) {
    const auto axis = layer.axes.find("target_platform");
    if (axis != layer.axes.end() && axis->second.values.front() != "noarch") platform = axis->second.values.front();
  }
  if (platform) variant::check_platform(*platform);
  return platform;
}

}  // namespace pkgbuild::recipe::v1
