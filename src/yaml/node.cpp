#include "pkgbuild/yaml/node.hpp"

#include <algorithm>

namespace pkgbuild::yaml {

struct Node::Data {
  Kind kind = Kind::null;
  Location where;
  std::string text;
  bool quoted = false;
  std::vector<Node> items;
  std::vector<Entry> entries;
};

namespace {

[[noreturn]] void reject(const Node& node, std::string_view wanted) {
  std::string found = "nothing";
  if (node.is_scalar()) found = fmt::format("'{}'", node.text());
  if (node.is_list()) found = "a list";
  if (node.is_map()) found = "keys with values";
  throw InputError(node.where(), fmt::format("expected {}, found {}", wanted, found));
}

std::string suggestion(const std::string& key, const Strings& known) {
  const auto near = nearest(key, known);
  return near ? fmt::format("did you mean '{}'?", *near) : "the keys here are " + join(known, ", ");
}

}  // namespace

Node Node::null(Location where) {
  return Node(std::make_shared<Data>(Kind::null, std::move(where)));
}

Node Node::scalar(std::string text, Location where, bool quoted) {
  return Node(std::make_shared<Data>(Kind::scalar, std::move(where), std::move(text), quoted));
}

Node Node::list(std::vector<Node> items, Location where) {
  return Node(std::make_shared<Data>(Data{.kind = Kind::list, .where = std::move(where), .items = std::move(items)}));
}

Node Node::map(std::vector<Entry> entries, Location where) {
  return Node(
      std::make_shared<Data>(Data{.kind = Kind::map, .where = std::move(where), .entries = std::move(entries)}));
}

Node::Kind Node::kind() const {
  return data_ ? data_->kind : Kind::null;
}

bool Node::is_quoted() const {
  return data_ && data_->quoted;
}

const Location& Node::where() const {
  static const Location unknown;
  return data_ ? data_->where : unknown;
}

const std::string& Node::text() const {
  if (!is_scalar()) reject(*this, "a single value");
  return data_->text;
}

std::string Node::text_or(std::string_view fallback) const {
  return is_null() ? std::string(fallback) : text();
}

bool Node::boolean_or(bool fallback) const {
  if (is_null()) return fallback;
  const std::string word = is_scalar() ? lower(text()) : "";
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  reject(*this, "true or false");
}

std::int64_t Node::integer_or(std::int64_t fallback) const {
  if (is_null()) return fallback;
  const auto value = is_scalar() ? parse_integer(text()) : std::nullopt;
  if (!value) reject(*this, "a whole number");
  return *value;
}

std::vector<Node> Node::items() const {
  if (is_null()) return {};
  return is_list() ? data_->items : std::vector{*this};
}

Strings Node::texts() const {
  Strings result;
  for (const Node& item : items()) {
    if (!item.is_null()) result.push_back(item.text());
  }
  return result;
}

const std::vector<Entry>& Node::entries() const {
  static const std::vector<Entry> none;
  if (is_null()) return none;
  if (!is_map()) reject(*this, "keys with values");
  return data_->entries;
}

StringMap Node::text_map() const {
  StringMap result;
  for (const Entry& entry : entries()) result[entry.key] = entry.value.text_or("");
  return result;
}

Node Node::operator[](std::string_view key) const {
  const auto found = std::ranges::find(entries(), key, &Entry::key);
  return found == entries().end() ? null(where()) : found->value;
}

bool Node::contains(std::string_view key) const {
  return std::ranges::contains(entries(), key, &Entry::key);
}

Node Node::required(std::string_view key) const {
  Node value = (*this)[key];
  if (value.is_null()) throw InputError(value.where(), fmt::format("'{}' is missing", key));
  return value;
}

Node overlaid(const Node& below, const Node& above) {
  if (!below.is_map() || !above.is_map()) return above;
  std::vector<Entry> entries = below.entries();
  std::erase_if(entries, [&](const Entry& entry) { return above.contains(entry.key); });
  for (const Entry& entry : above.entries()) {
    entries.push_back({entry.key, overlaid(below[entry.key], entry.value), entry.where});
  }
  return Node::map(std::move(entries), below.where());
}

void reject_unknown_keys(const Node& map, const Strings& known) {
  for (const Entry& entry : map.entries()) {
    if (contains(known, entry.key)) continue;
    throw InputError(entry.where, fmt::format("unknown key '{}'", entry.key), suggestion(entry.key, known));
  }
}

void warn_of_unknown_keys(const Node& map, const Strings& known, Reporter& reporter) {
  for (const Entry& entry : map.entries()) {
    if (contains(known, entry.key)) continue;
    reporter.warning(entry.where, fmt::format("unknown key '{}'; {}", entry.key, suggestion(entry.key, known)));
  }
}

}  // namespace pkgbuild::yaml
