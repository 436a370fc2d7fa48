#include "draft.hpp"

#include <algorithm>

#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/version.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

using yaml::Node;

/// Keys that count as used whenever a variant has them: the channels, and variables that every script is given.
Strings always_used_keys(std::string_view platform) {
  auto keys = words("target_platform channel_sources channel_targets CPU_COUNT LANG LC_ALL PATH SHLIB_EXT BUILD");
  if (platform.starts_with("linux")) append(keys, words("CMAKE_GENERATOR LD_RUN_PATH PKG_CONFIG_PATH SSL_CERT_FILE"));
  if (platform.starts_with("osx")) append(keys, words("CMAKE_GENERATOR MACOSX_DEPLOYMENT_TARGET OSX_ARCH"));
  return keys;
}

bool says_nothing(const Node& node) {
  if (node.is_map()) return std::ranges::all_of(node.entries(), says_nothing, &yaml::Entry::value);
  return node.items().empty();
}

/// `base` with each key replaced that `own` says something about.
Node overlaid(const Node& base, const Node& own) {
  auto entries = base.entries();
  for (const auto& entry : own.entries()) {
    const auto same = std::ranges::find(entries, entry.key, &yaml::Entry::key);
    if (same == entries.end()) {
      entries.push_back(entry);
    } else if (!says_nothing(entry.value)) {
      *same = entry;
    }
  }
  return Node::map(entries, own.where());
}

Node joined(const Node& first, const Node& second) {
  auto items = first.items();
  for (const auto& item : second.items()) items.push_back(item);
  return Node::list(items, second.where());
}

Node without(const Node& map, std::string_view key) {
  auto entries = map.entries();
  std::erase_if(entries, [&](const yaml::Entry& entry) { return entry.key == key; });
  return Node::map(entries, map.where());
}

Node evaluate_build(const Node& build, Scope& scope) {
  std::vector<yaml::Entry> entries;
  for (const auto& [key, value, where] : build.entries()) {
    if (key == "string") {
      scope.mention(value);
      entries.push_back({key, value, where});
    } else if (key != "skip") {
      entries.push_back({key, key == "script" ? scope.evaluate_script(value, true) : scope.evaluate(value), where});
    }
  }
  return Node::map(entries, build.where());
}

/// A build or host requirement that is only a name uses the key of that name.
Node evaluate_requirements(const Node& requirements, Scope& scope) {
  const auto evaluated = scope.evaluate(requirements);
  for (const auto& item : joined(evaluated["build"], evaluated["host"]).items()) {
    if (item.is_scalar()) scope.use(normalized_key(lower(trim(item.text()))));
  }
  return evaluated;
}

std::string evaluate_name(const Node& section, Scope& scope) {
  static const Regex valid(R"([A-Za-z0-9_][A-Za-z0-9_.-]*)");
  const auto node = section.required("name");
  const auto name = scope.evaluate(node).text_or("");
  if (valid.full_match(name)) return lower(name);
  throw InputError(node.where(), fmt::format("'{}' is no package name", name), "use letters, digits, '-', '_' and '.'");
}

std::string evaluate_version(const Node& package, const Node& recipe, Scope& scope) {
  const auto node =
      package.contains("version") || !recipe.contains("version") ? package.required("version") : recipe["version"];
  const auto version = scope.evaluate(node).text_or("");
  if (!spec::is_version(version) || version.contains('-')) {
    throw InputError(node.where(), fmt::format("'{}' is no version", version), "use letters, digits, '.', '_' and '+'");
  }
  return scope.session().options.overrides.version.value_or(version);
}

/// An entry of `outputs`, with the scope that has read the conditions around it.
struct Entry {
  Node node;
  Scope scope;
};

Stage evaluate_stage(const Node& recipe, Entry entry) {
  auto& [node, scope] = entry;
  for (const auto& forbidden : {node["requirements"]["run"], node["requirements"]["run_constraints"], node["tests"]}) {
    if (!forbidden.is_null())
      throw InputError(forbidden.where(), "this does not belong in a staging output, which is no package");
  }
  if (!node["inherit"].is_null()) {
    throw InputError(node["inherit"].where(), "pkgbuild does not implement a staging output that inherits");
  }
  yaml::reject_unknown_keys(node["build"], {"script"});
  Stage stage{.name = evaluate_name(node["staging"], scope),
              .source = scope.evaluate(joined(recipe["source"], node["source"])),
              .script = scope.evaluate_script(node["build"]["script"], true),
              .requirements = evaluate_requirements(node["requirements"], scope)};
  stage.keys = scope.reads();
  return stage;
}

Stage find_stage(const Node& name, const Node& recipe, const std::vector<Entry>& entries) {
  Strings names;
  for (auto entry : entries) {
    if (!entry.node.contains("staging")) continue;
    names.push_back(evaluate_name(entry.node["staging"], entry.scope));
    if (names.back() == lower(name.text())) return evaluate_stage(recipe, entry);
  }
  throw InputError(name.where(), fmt::format("there is no staging output '{}'", name.text()),
                   names.empty() ? "only a staging output can be inherited from" : "there are: " + join(names, ", "));
}

variant::KeySet used_keys(const Draft& draft) {
  const auto build = draft.sections["build"];
  auto keys = draft.scope.reads();
  if (build["noarch"].text_or("") == "python") keys.erase("python");
  if (draft.stage) keys.insert(draft.stage->keys.begin(), draft.stage->keys.end());
  for (const auto& key : build["variant"]["use_keys"].texts()) {
    if (draft.scope.variant().contains(normalized_key(key))) keys.insert(normalized_key(key));
  }
  for (const auto& key : build["variant"]["ignore_keys"].texts()) keys.erase(normalized_key(key));
  return keys;
}

/// `top` is null for a recipe without `outputs`.
Draft draft_package(const Node& top, Entry entry, const std::vector<Entry>& siblings) {
  auto& [node, scope] = entry;
  const auto inherit = scope.evaluate(node["inherit"]);
  std::optional<Stage> stage;
  if (!inherit.is_null()) stage = find_stage(inherit.is_map() ? inherit.required("from") : inherit, top, siblings);

  const auto package = node.required("package");
  const auto name = evaluate_name(package, scope);
  const auto version = evaluate_version(package, top["recipe"], scope);
  const auto top_build = evaluate_build(top["build"], scope);
  const auto inherited_list = [&](const char* key) {
    return scope.evaluate(joined(stage ? Node() : top[key], node[key]));
  };
  const auto inherited_map = [&](const char* key) {
    return overlaid(scope.evaluate(top[key]), scope.evaluate(node[key]));
  };
  const auto sections = Node::map(
      {{"source", inherited_list("source")},
       {"build", overlaid(stage ? without(top_build, "script") : top_build, evaluate_build(node["build"], scope))},
       {"requirements", evaluate_requirements(node["requirements"], scope)},
       {"tests", inherited_list("tests")},
       {"about", inherited_map("about")},
       {"extra", inherited_map("extra")}},
      node.where());

  Draft draft{.name = name,
              .version = version,
              .where = package["name"].where(),
              .sections = sections,
              .has_default_script = top.is_null(),
              .stage = stage,
              .inherits_run_exports = !inherit.is_map() || inherit["run_exports"].boolean_or(true),
              .scope = scope};
  draft.keys = used_keys(draft);
  return draft;
}

std::vector<Entry> output_entries(const Node& recipe, const Scope& scope, variant::KeySet& read) {
  if (!recipe.contains("outputs")) return {{recipe, scope}};
  std::vector<Entry> entries;
  for (const auto& item : recipe.required("outputs").items()) {
    auto own = scope;
    for (const auto& node : own.select(item)) entries.push_back({node, own});
    read.insert(own.reads().begin(), own.reads().end());
  }
  return entries;
}

}  // namespace

std::vector<Draft> draft_outputs(const Node& recipe, const variant::Variant& variant, Session& session,
                                 variant::KeySet& read) {
  Scope scope(session, variant);
  for (const auto& key : always_used_keys(session.options.target_platform)) scope.read_variant(key);
  scope.add_context(recipe["context"]);

  const auto top = recipe.contains("outputs") ? recipe : Node();
  const auto entries = output_entries(recipe, scope, read);
  std::vector<Draft> drafts;
  for (auto entry : entries) {
    if (entry.node.contains("staging")) continue;
    const bool skipped = entry.scope.any_holds(joined(top["build"]["skip"], entry.node["build"]["skip"]));
    read.insert(entry.scope.reads().begin(), entry.scope.reads().end());
    if (skipped) continue;
    drafts.push_back(draft_package(top, entry, entries));
    read.insert(drafts.back().keys.begin(), drafts.back().keys.end());
  }
  return drafts;
}

}  // namespace pkgbuild::recipe::v1
