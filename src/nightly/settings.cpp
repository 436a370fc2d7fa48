#include "pkgbuild/nightly/settings.hpp"

#include <algorithm>

#include "build/settings.hpp"
#include "pkgbuild/channel/destination.hpp"
#include "pkgbuild/spec/record.hpp"
#include "values.hpp"

namespace pkgbuild::nightly {
namespace {

using yaml::Node;

using build::Setting;

const Setting& setting_named(std::string_view key) {
  static const auto by_key = [] {
    std::map<std::string, const Setting*, std::less<>> all;
    for (const Setting& setting : build::settings()) all[setting.key()] = &setting;
    return all;
  }();
  return *by_key.find(key)->second;
}

/// The keys that are settings of a build. Some have a second spelling.
const StringMap& build_keys() {
  static const StringMap keys = [] {
    StringMap all{{"formats", "format"}, {"channels", "channel"}, {"test", "no_test"}};
    for (const Setting& setting : build::settings()) {
      if ((setting.traits & Setting::plan_wide) == 0) all[setting.key()] = setting.key();
    }
    return all;
  }();
  return keys;
}

std::string read_value(const Setting& setting, const Node& node, const fs::path& folder) {
  if (setting.kind == Setting::Kind::number) return std::to_string(read_number(node, 0, 1'000'000));
  if (setting.placeholder.contains('|')) read_choice(node, split(setting.placeholder, '|'));
  const bool is_folder = (setting.traits & Setting::address) != 0 && node.text_or("").starts_with('.');
  return is_folder ? read_path(node, folder).string() : node.text_or("");
}

/// Applies the setting to `options`, and notes it in `settings`.
void apply_option(Settings& settings, build::Options& options, const std::string& key, const Node& node,
                  const fs::path& folder) {
  const Setting& setting = setting_named(value_or(build_keys(), key, key));
  std::vector<std::pair<std::string, Location>> values;
  if (setting.kind == Setting::Kind::flag) {
    if (node.is_null()) return;
    values.emplace_back(fmt::to_string(node.boolean_or(false) != (key == "test")), node.where());
  } else if (key == "env") {
    for (const yaml::Entry& entry : node.entries()) {
      locate_errors(entry.where, [&] { build::check_variable_name(entry.key); });
      values.emplace_back(entry.key + "=" + entry.value.text_or(""), entry.where);
    }
  } else {
    for (const Node& item : setting.kind == Setting::Kind::list ? node.items() : std::vector{node})
      values.emplace_back(read_value(setting, item, folder), item.where());
  }
  if (setting.clear) setting.clear(options);
  Strings& noted = settings.options.emplace_back(setting.key(), Strings()).second;
  for (const auto& [value, where] : values) {
    locate_errors(where, [&] { setting.apply(options, value); });
    noted.push_back(value);
  }
}

void apply_options(Settings& settings, const Node& map, const fs::path& folder, const Strings& axes) {
  build::Options options = build_options(settings, {});
  for (const yaml::Entry& entry : map.entries()) {
    if (!build_keys().contains(entry.key) || contains(axes, entry.key)) continue;
    apply_option(settings, options, entry.key, entry.value, folder);
    if ((setting_named(build_keys().at(entry.key)).traits & Setting::incidental) == 0)
      settings.inputs.member(entry.key).push_back(yaml::to_json(entry.value));
  }
  const Node pip = map["pip"];
  yaml::reject_unknown_keys(pip, {"index_url", "extra_index_urls", "find_links", "pre"});
  for (const yaml::Entry& entry : pip.entries())
    apply_option(settings, options, entry.key == "extra_index_urls" ? "extra_index_url" : entry.key, entry.value,
                 folder);
  locate_errors(map.where(), [&] { check_settings(options); });

  std::tie(settings.formats, settings.channels, settings.image, settings.network, settings.gpus, settings.test,
           settings.variables, settings.wheel, settings.waivers) =
      std::tie(options.formats, options.channels, options.image, options.network, options.gpus, options.test,
               options.variables, options.wheel, options.waivers);
  if (map.contains("override_channels")) settings.override_channels = options.override_channels;
  if (map.contains("runner")) settings.runner = options.runner;
  if (map.contains("pull")) settings.pull = options.pull;
}

std::chrono::seconds read_time_limit(const Node& node) {
  const auto limit = parse_duration(node.text());
  if (!limit || limit->count() <= 0 || *limit > std::chrono::days{365}) {
    throw InputError(node.where(), fmt::format("'{}' is no time limit", node.text()), "write it like 90s, 45m or 2h");
  }
  return *limit;
}

std::uint64_t read_memory(const Node& node) {
  const auto size = parse_size(node.text());
  if (!size || *size < 1'000'000) {
    throw InputError(node.where(), fmt::format("'{}' is no amount of memory", node.text()), "write it like 16GiB");
  }
  return *size;
}

/// It names the folder of the check's files.
std::string read_check_name(const Node& node) {
  const std::string& name = node.text();
  const auto is_unfit = [](unsigned char letter) { return letter < ' ' || letter == '/'; };
  if (name.empty() || name.size() > 200 || name.starts_with('.') || std::ranges::any_of(name, is_unfit)) {
    throw InputError(node.where(), fmt::format("'{}' cannot be a name", name), "it must be fit to name a folder");
  }
  return name;
}

/// A check replaces an earlier one of the same name.
void apply_checks(std::vector<build::Check>& checks, const Node& list) {
  Strings names;
  for (const Node& item : list.items()) {
    yaml::reject_unknown_keys(item, {"name", "run", "requirements", "gpu"});
    const std::string name = read_check_name(item.required("name"));
    if (contains(names, name)) throw InputError(item.where(), fmt::format("a second check is named '{}'", name));
    names.push_back(name);
    for (const Node& requirement : item["requirements"].items()) {
      spec::check_match_spec(requirement.text(), requirement.where());
    }
    std::erase_if(checks, [&](const build::Check& check) { return check.name == name; });
    checks.push_back({.name = name,
                      .command = item.required("run").text(),
                      .requirements = item["requirements"].texts(),
                      .needs_gpu = item["gpu"].boolean_or(false)});
  }
}

std::vector<Destination> read_destinations(const Node& node) {
  std::vector<Destination> destinations;
  for (const Node& item : node.items()) {
    if (item.text().empty()) throw InputError(item.where(), "the destination is empty");
    destinations.push_back({.name = item.text(), .where = item.where()});
  }
  return destinations;
}

void apply_publishing(Publishing& publish, const Node& map) {
  yaml::reject_unknown_keys(map, {"to", "wheels_to", "label", "branch", "keep", "if_exists"});
  if (map.contains("to")) publish.to = read_destinations(map["to"]);
  if (map.contains("wheels_to")) publish.wheels_to = read_destinations(map["wheels_to"]);
  if (map.contains("label")) {
    publish.label = map["label"].text();
    locate_errors(map["label"].where(), [&] { channel::check_label(publish.label); });
  }
  if (map.contains("branch")) publish.branches = map["branch"].texts();
  if (map.contains("keep")) publish.keep = map["keep"].text() == "all" ? 0 : read_number(map["keep"], 1, 100'000);
  if (map.contains("if_exists")) {
    publish.if_exists = static_cast<IfExists>(read_choice(map["if_exists"], {"skip", "replace", "next-build-number"}));
  }
}

void apply_slurm(SlurmSettings& slurm, const Node& map) {
  yaml::reject_unknown_keys(map, {"partition", "gpu_partition", "gres", "options", "nodes"});
  if (map.contains("nodes")) slurm.nodes = static_cast<unsigned>(read_number(map["nodes"], 1, 4096));
  slurm.partition = map["partition"].text_or(slurm.partition);
  if (map.contains("gpu_partition")) slurm.gpu_partition = map["gpu_partition"].text_or("");
  if (map.contains("gres")) slurm.gres = map["gres"].text_or("");
  for (const Node& option : map["options"].items()) {
    if (!option.text().starts_with("--")) {
      throw InputError(option.where(), fmt::format("'{}' is no long option of sbatch", option.text()),
                       "write each like --account=physics");
    }
    slurm.options.push_back(option.text());
  }
}

void apply_limits(Settings& settings, const Node& map) {
  if (map.contains("timeout")) settings.time_limit = read_time_limit(map["timeout"]);
  if (map.contains("retries")) settings.retries = read_number(map["retries"], 0, 10);
  if (map.contains("cpus")) settings.cpus = static_cast<unsigned>(read_number(map["cpus"], 1, 4096));
  if (map.contains("memory")) settings.memory = read_memory(map["memory"]);
  apply_slurm(settings.slurm, map["slurm"]);
  if (map.contains("runs_on")) settings.runs_on = map["runs_on"].texts();
}

/// A key may name its table, as with --set: conda.host.
void apply_project_table(Node& table, const Node& given) {
  for (auto [key, value, where] : given.entries()) {
    const std::size_t dot = key.find('.');
    if (dot != std::string::npos) value = Node::map({{key.substr(dot + 1), value, where}}, where);
    table = yaml::overlaid(table, Node::map({{key.substr(0, dot), value, where}}, given.where()));
  }
}

}  // namespace

const Strings& setting_keys() {
  static const Strings keys = [] {
    Strings all = words(
        "variant_files config_settings patch pip set checks paths cross timeout retries cpus memory publish slurm "
        "runs_on");
    std::ranges::copy(build_keys() | std::views::keys, std::back_inserter(all));
    return all;
  }();
  return keys;
}

void apply_settings(Settings& settings, const Node& map, const fs::path& folder) {
  apply_settings(settings, map, folder, {});
}

void apply_settings(Settings& settings, const Node& map, const fs::path& folder, const Strings& axes) {
  apply_options(settings, map, folder, axes);
  for (const Node& file : map["variant_files"].items()) settings.variant_files.push_back(read_path(file, folder));
  if (map.contains("paths")) settings.paths = map["paths"].texts();
  apply_project_table(settings.project_table, map["set"]);
  settings.cross = map["cross"].boolean_or(settings.cross);
  if (const Node config = map["config_settings"]; config.is_map()) {
    settings.project_table = yaml::overlaid(settings.project_table, Node::map({{"config-settings", config}}));
  } else if (!contains(axes, "config_settings")) {
    append(settings.config_settings, config.texts());
  }
  for (const Node& file : (contains(axes, "patch") ? Node() : map["patch"]).items())
    settings.patches.push_back(read_path(file, folder));
  apply_checks(settings.checks, map["checks"]);
  apply_limits(settings, map);
  apply_publishing(settings.publish, map["publish"]);
  for (const char* key : {"variant_files", "config_settings", "patch", "pip", "set", "checks"}) {
    if (map.contains(key)) settings.inputs.member(key).push_back(yaml::to_json(map[key]));
  }
}

build::Options build_options(const Settings& settings, build::Options defaults) {
  build::Options options = std::move(defaults);
  for (const auto& [key, values] : settings.options) {
    const Setting& setting = setting_named(key);
    if (setting.clear) setting.clear(options);
    for (const std::string& value : values) setting.apply(options, value);
  }
  options.formats = settings.formats;
  options.channels = settings.channels;
  options.override_channels = settings.override_channels.value_or(options.override_channels);
  if (!settings.runner.empty()) options.runner = settings.runner;
  options.image = settings.image;
  options.pull = settings.pull.value_or(options.pull);
  options.network = settings.network;
  options.gpus = settings.gpus;
  options.variables = settings.variables;
  options.test = settings.test;
  options.checks = settings.checks;
  options.waivers = settings.waivers;
  options.wheel = settings.wheel;
  return options;
}

}  // namespace pkgbuild::nightly
