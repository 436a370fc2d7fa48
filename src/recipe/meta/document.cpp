#include "document.hpp"

namespace pkgbuild::recipe::meta {

void Document::require_set(const Location& where) const {
  for (const auto& [place, variable] : unset) {
    if (place.line != where.line || place.file != where.file) continue;
    throw InputError(place, fmt::format("`{}` is not set, so this renders as None", variable),
                     "set it (it may be empty), or give `get` a default");
  }
}

std::string Document::text_of(const yaml::Node& node) const {
  std::string text = node.text_or("");
  if (text.contains("None")) require_set(node.where());
  return text;
}

yaml::Node with_defaults(const yaml::Node& node, const yaml::Node& more) {
  std::vector<yaml::Entry> entries = node.entries();
  for (const yaml::Entry& entry : more.entries()) {
    if (!node.contains(entry.key)) entries.push_back(entry);
  }
  return yaml::Node::map(std::move(entries), node.where());
}

yaml::Node with_entry(const yaml::Node& node, const std::string& key, const yaml::Node& value) {
  return with_defaults(yaml::Node::map({{.key = key, .value = value, .where = value.where()}}, node.where()), node);
}

yaml::Node with_keys(const yaml::Node& node, const Strings& keys, bool keep) {
  std::vector<yaml::Entry> entries = node.entries();
  std::erase_if(entries, [&](const yaml::Entry& entry) { return contains(keys, entry.key) != keep; });
  return yaml::Node::map(std::move(entries), node.where());
}

bool is_on(const yaml::Node& node) {
  if (!node.is_scalar()) return !node.items().empty();
  return !contains({"", "false", "no", "n", "off"}, lower(node.text()));
}

}  // namespace pkgbuild::recipe::meta
