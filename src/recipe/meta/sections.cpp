#include "sections.hpp"

#include <algorithm>

#include "pkgbuild/spec/record.hpp"

namespace pkgbuild::recipe::meta {
namespace {

using yaml::Node;

/// Keys of `build` that an output may give directly, if it has no `build`.
const Strings direct_keys = {"number",   "string",         "noarch",       "python_version_independent",
                             "features", "track_features", "entry_points", "run_exports"};

/// A plain list stands for both host and run.
Node requirements_map(const Node& node) {
  return node.is_list() ? with_entry(with_entry({}, "host", node), "run", node) : node;
}

Node without_empty_lists(const Node& map) {
  std::vector<yaml::Entry> entries = map.entries();
  std::erase_if(entries, [](const yaml::Entry& entry) { return entry.value.texts().empty(); });
  return Node::map(std::move(entries), map.where());
}

Node output_build(const Node& entry, const Node& top_build, Reporter& reporter) {
  const Node direct = with_keys(entry, direct_keys);
  if (!entry.contains("build")) {
    const Strings own = {"entry_points", "run_exports", "script", "noarch", "python_version_independent"};
    return with_defaults(direct, with_keys(top_build, own, false));
  }
  for (const yaml::Entry& each : direct.entries()) {
    if (each.key == "number") continue;
    reporter.warning(each.where, fmt::format("`{}` has no effect beside `build`; move it there", each.key));
  }
  return with_defaults(entry["build"], with_keys(with_defaults(direct, top_build), {"number"}));
}

Sections output_sections(const Node& entry, std::size_t index, const Sections& top, Reporter& reporter) {
  return {.name = entry["name"],
          .version = entry["version"].is_null() ? top.version : entry["version"],
          .build = output_build(entry, top.build, reporter),
          .requirements = without_empty_lists(requirements_map(entry["requirements"])),
          .test = entry.contains("test") ? entry["test"] : with_keys(top.test, {"commands", "imports"}, false),
          .about = entry.contains("about") ? entry["about"] : top.about,
          .extra = with_defaults(entry["extra"], top.extra),
          .entry = entry,
          .index = index};
}

/// The top level is a package too if it requires one of the outputs.
bool needs_an_output(const Sections& top, const std::vector<Sections>& outputs) {
  return std::ranges::any_of(top.requirements["run"].texts(), [&](const std::string& spec) {
    return std::ranges::any_of(outputs,
                               [&](const Sections& output) { return output.name.text() == spec::name_of(spec); });
  });
}

}  // namespace

Sections top_level_sections(const Node& root) {
  Sections top{.name = root["package"].required("name"),
               .version = root["package"]["version"],
               .build = root["build"],
               .requirements = requirements_map(root["requirements"]),
               .test = root["test"],
               .about = root["about"],
               .extra = root["extra"].is_map() ? root["extra"] : Node(),
               .is_top_level = true};
  const std::vector<Node> entries = root["outputs"].items();
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const Node& entry = entries[index];
    if (entry["name"].text_or("") != top.name.text()) continue;
    top.build = with_defaults(with_defaults(entry["build"], top.build), with_keys(entry, direct_keys));
    top.requirements = with_defaults(requirements_map(entry["requirements"]), top.requirements);
    top.about = with_defaults(entry["about"], top.about);
    top.extra = with_defaults(entry["extra"], top.extra);
    if (entry.contains("test")) top.test = entry["test"];
    if (top.version.is_null()) top.version = entry["version"];
    top.entry = entry;
    top.index = index;
    break;
  }
  return top;
}

std::vector<Sections> package_sections(const Node& root, Reporter& reporter) {
  const Sections top = top_level_sections(root);
  const std::vector<Node> entries = root["outputs"].items();
  std::vector<Sections> outputs;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (entries[index].is_null()) continue;
    const bool is_top_level = entries[index].required("name").text() == top.name.text();
    if (!is_top_level) outputs.push_back(output_sections(entries[index], index, top, reporter));
    if (is_top_level && index == top.index) outputs.push_back(top);
  }
  if (outputs.empty() || (top.entry.is_null() && needs_an_output(top, outputs))) outputs.push_back(top);
  return outputs;
}

}  // namespace pkgbuild::recipe::meta
