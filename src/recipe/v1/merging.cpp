#include "merging.hpp"

#include <algorithm>

namespace pkgbuild::recipe::v1 {
namespace {

using yaml::Node;

bool says_nothing(const Node& node) {
  if (node.is_map()) return std::ranges::all_of(node.entries(), says_nothing, &yaml::Entry::value);
  return node.items().empty();
}

}  // namespace

Node inherited(const Node& base, const Node& own) {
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

Node deeply_inherited(const Node& base, const Node& own) {
  auto entries = own.entries();
  for (auto& entry : entries) {
    if (entry.value.is_map() && base[entry.key].is_map()) entry.value = deeply_inherited(base[entry.key], entry.value);
  }
  return inherited(base, Node::map(entries, own.where()));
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

}  // namespace pkgbuild::recipe::v1
