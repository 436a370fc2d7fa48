#include "flavours.hpp"

#include "pkgbuild/base/regex.hpp"
#include "values.hpp"

namespace pkgbuild::nightly {
namespace {

using yaml::Node;

StringMap read_package_names(const Node& node) {
  static const Regex allowed(R"((?:[a-z0-9_.-]|\{name\})+)");
  const std::vector<yaml::Entry> entries =
      node.is_scalar() ? std::vector<yaml::Entry>{{.key = "*", .value = node}} : node.entries();
  StringMap names;
  for (const yaml::Entry& entry : entries) {
    if (entry.value.is_null() || !allowed.full_match(entry.value.text())) {
      throw InputError(entry.value.where(), fmt::format("'{}' cannot be a package name", entry.value.text_or("")),
                       R"(use lower-case letters, digits, '.', '_', '-' and {name}, in quotes: "{name}-nightly")");
    }
    names[entry.key] = entry.value.text();
  }
  return names;
}

}  // namespace

Flavour read_flavour(const std::string& name, const Node& keys) {
  using enum Flavour::Revision;
  allow_settings_and(keys, {"name", "revision", "tags", "version"});
  Flavour flavour{.name = name, .package_names = read_package_names(keys["name"]), .tags = keys["tags"].text_or("*")};

  const StringMap usual_revisions = {{"stable", "newest-tag"}, {"nightly", "head"}};
  const std::string revision = keys["revision"].text_or(value_or(usual_revisions, name));
  if (revision == "head") {
    flavour.revision = head;
  } else if (revision == "newest-tag") {
    flavour.revision = newest_tag;
    flavour.version = Flavour::Version::of_tag;
  } else if (!revision.empty()) {
    flavour.revision = named;
    flavour.revision_name = revision;
  }
  if (name == "nightly" || (revision == "head" && name != "stable")) flavour.version = Flavour::Version::nightly;
  if (keys.contains("version")) {
    flavour.version = static_cast<Flavour::Version>(read_choice(keys["version"], {"recipe", "tag", "nightly"}));
  }
  if (flavour.version == Flavour::Version::of_tag && flavour.revision != newest_tag) {
    throw InputError(keys["version"].where(), "'version: tag' needs 'revision: newest-tag'");
  }
  return flavour;
}

std::vector<yaml::Entry> flavour_entries(const Node& node) {
  if (node.is_null()) return {yaml::Entry{}};
  std::vector<yaml::Entry> entries;
  if (node.is_map()) {
    entries = node.entries();
  } else {
    for (const Node& item : node.items()) entries.push_back({.key = item.text(), .where = item.where()});
  }
  if (entries.empty()) throw InputError(node.where(), "'flavours' is empty");
  for (const yaml::Entry& entry : entries) read_name(Node::scalar(entry.key, entry.where));
  return entries;
}

std::string package_name(const Flavour& flavour, const std::string& name) {
  return recipe::renamed(name, flavour.package_names);
}

}  // namespace pkgbuild::nightly
