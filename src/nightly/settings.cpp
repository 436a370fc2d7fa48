#include "pkgbuild/nightly/settings.hpp"

#include <algorithm>

#include "pkgbuild/audit/build_audit.hpp"
#include "pkgbuild/runner/kinds.hpp"
#include "pkgbuild/spec/record.hpp"
#include "values.hpp"

namespace pkgbuild::nightly {
namespace {

using yaml::Node;

/// The keys whose change makes a cell build again. The others say only where, how fast and to where.
const Strings& input_keys() {
  static const Strings keys = words(
      "formats channels override_channels variant_files runner image network test env pip set via_sdist waive checks");
  return keys;
}

std::vector<archive::Format> read_formats(const Node& node) {
  using enum archive::Format;
  std::vector<archive::Format> formats;
  for (const Node& item : node.items()) {
    formats.push_back(std::array{tar_bz2, conda, wheel}.at(read_choice(item, {"tar.bz2", "conda", "wheel"})));
  }
  return formats;
}

/// One that starts with a dot is a folder.
std::string read_address(const Node& node, const fs::path& folder) {
  return node.text().starts_with('.') ? read_path(node, folder).string() : node.text();
}

Strings read_addresses(const Node& node, const fs::path& folder) {
  Strings addresses;
  for (const Node& item : node.items()) addresses.push_back(read_address(item, folder));
  return addresses;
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

std::string read_waiver(const Node& node) {
  locate_errors(node.where(), [&] { audit::validate_waivers({node.text()}); });
  return node.text();
}

void apply_variables(Environment& variables, const Node& map) {
  for (const yaml::Entry& entry : map.entries()) {
    locate_errors(entry.where, [&] { build::check_variable_name(entry.key); });
    variables[entry.key] = entry.value.text_or("");
  }
}

void apply_pip(build::WheelOptions& wheel, const Node& map, const fs::path& folder) {
  yaml::reject_unknown_keys(map, {"index_url", "extra_index_urls", "find_links", "pre"});
  if (!map["index_url"].is_null()) wheel.index_url = read_address(map["index_url"], folder);
  if (map.contains("extra_index_urls")) wheel.extra_index_urls = read_addresses(map["extra_index_urls"], folder);
  if (map.contains("find_links")) wheel.find_links = read_addresses(map["find_links"], folder);
  wheel.pre = map["pre"].boolean_or(wheel.pre);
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
  if (map.contains("label")) publish.label = read_name(map["label"]);
  if (map.contains("branch")) publish.branches = map["branch"].texts();
  if (map.contains("keep")) publish.keep = map["keep"].text() == "all" ? 0 : read_number(map["keep"], 1, 100'000);
  if (map.contains("if_exists")) {
    publish.if_exists = static_cast<IfExists>(read_choice(map["if_exists"], {"skip", "replace", "next-build-number"}));
  }
}

void apply_slurm(SlurmSettings& slurm, const Node& map) {
  yaml::reject_unknown_keys(map, {"partition", "gpu_partition", "gres", "options"});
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

void apply_runner(Settings& settings, const Node& map) {
  if (map.contains("runner")) {
    const Strings runners = runner::runner_choices();
    settings.runner = runners[read_choice(map["runner"], runners)];
  }
  if (map.contains("image")) settings.image = map["image"].text_or("");
  if (map.contains("pull")) {
    settings.pull = static_cast<runner::Pull>(read_choice(map["pull"], {"never", "missing", "always"}));
  }
  settings.network = map["network"].boolean_or(settings.network);
  settings.gpus = map["gpus"].boolean_or(settings.gpus);
  apply_variables(settings.variables, map["env"]);
}

void apply_limits(Settings& settings, const Node& map) {
  if (map.contains("timeout")) settings.time_limit = read_time_limit(map["timeout"]);
  if (map.contains("retries")) settings.retries = read_number(map["retries"], 0, 10);
  if (map.contains("cpus")) settings.cpus = static_cast<unsigned>(read_number(map["cpus"], 1, 4096));
  if (map.contains("memory")) settings.memory = read_memory(map["memory"]);
  apply_slurm(settings.slurm, map["slurm"]);
}

}  // namespace

const Strings& setting_keys() {
  static const Strings keys = [] {
    Strings all = input_keys();
    append(all, words("pull gpus paths timeout retries cpus memory publish slurm"));
    return all;
  }();
  return keys;
}

void apply_settings(Settings& settings, const Node& map, const fs::path& folder) {
  if (map.contains("formats")) settings.formats = read_formats(map["formats"]);
  if (map.contains("channels")) settings.channels = read_addresses(map["channels"], folder);
  if (map.contains("override_channels")) settings.override_channels = map["override_channels"].boolean_or(false);
  for (const Node& file : map["variant_files"].items()) settings.variant_files.push_back(read_path(file, folder));
  if (map.contains("paths")) settings.paths = map["paths"].texts();
  settings.test = map["test"].boolean_or(settings.test);
  for (const Node& waiver : map["waive"].items()) settings.waivers.push_back(read_waiver(waiver));
  apply_runner(settings, map);
  apply_pip(settings.wheel, map["pip"], folder);
  settings.wheel.via_sdist = map["via_sdist"].boolean_or(settings.wheel.via_sdist);
  if (!map["set"].entries().empty()) settings.project_table = yaml::overlaid(settings.project_table, map["set"]);
  apply_checks(settings.checks, map["checks"]);
  apply_limits(settings, map);
  apply_publishing(settings.publish, map["publish"]);
  for (const std::string& key : input_keys()) {
    if (map.contains(key)) settings.inputs.member(key).push_back(yaml::to_json(map[key]));
  }
}

build::Options build_options(const Settings& settings, build::Options defaults) {
  build::Options options = std::move(defaults);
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
