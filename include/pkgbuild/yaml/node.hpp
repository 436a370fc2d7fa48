#pragma once

#include <functional>
#include <memory>

#include "pkgbuild/base/json.hpp"
#include "pkgbuild/base/reporter.hpp"

namespace pkgbuild::yaml {

struct Entry;

/// An immutable YAML tree, cheap to copy. Scalars keep their source text. An accessor that meets the wrong kind of
/// node throws InputError at the node's location.
class Node {
 public:
  enum class Kind { null, scalar, list, map };

  Node() = default;
  static Node null(Location where);
  /// `quoted` is true for every style but plain.
  static Node scalar(std::string text, Location where = {}, bool quoted = false);
  static Node list(std::vector<Node> items, Location where = {});
  static Node map(std::vector<Entry> entries, Location where = {});

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_null() const { return kind() == Kind::null; }
  [[nodiscard]] bool is_scalar() const { return kind() == Kind::scalar; }
  [[nodiscard]] bool is_list() const { return kind() == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind() == Kind::map; }
  [[nodiscard]] bool is_quoted() const;
  [[nodiscard]] const Location& where() const;

  [[nodiscard]] const std::string& text() const;
  /// Null reads as the fallback in these three.
  [[nodiscard]] std::string text_or(std::string_view fallback) const;
  /// true, yes and on; false, no and off; in any case.
  [[nodiscard]] bool boolean_or(bool fallback) const;
  [[nodiscard]] std::int64_t integer_or(std::int64_t fallback) const;
  /// Null reads as no items, and a scalar or map as one.
  [[nodiscard]] std::vector<Node> items() const;
  /// The texts of `items()`, without the null ones.
  [[nodiscard]] Strings texts() const;
  /// In the file's order. Null reads as empty.
  [[nodiscard]] const std::vector<Entry>& entries() const;
  [[nodiscard]] StringMap text_map() const;

  /// A missing key gives null, located at this node. Null reads as an empty map.
  Node operator[](std::string_view key) const;
  [[nodiscard]] bool contains(std::string_view key) const;
  /// Throws if the key is missing or null.
  [[nodiscard]] Node required(std::string_view key) const;

 private:
  struct Data;
  explicit Node(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

  std::shared_ptr<const Data> data_;
};

struct Entry {
  std::string key;
  Node value;
  /// Of the key.
  Location where;
};

struct ParseOptions {
  /// Otherwise a repeated key is an error.
  bool last_duplicate_wins = false;
  /// Maps a place in the parsed text to its place in the user's file.
  std::function<Location(Location)> locate;
};

inline constexpr int max_depth = 100;
/// Counted with aliases expanded.
inline constexpr std::size_t max_nodes = 1'000'000;

/// Resolves aliases and merge keys. `origin` is the file name for locations.
Node parse(std::string_view text, const std::string& origin, const ParseOptions& options = {});
Node load(const fs::path& file, const ParseOptions& options = {});

/// `below` with the values of `above` in place, and the maps that both have merged in the same way.
Node overlaid(const Node& below, const Node& above);

/// Block style. Quoted scalars stay quoted.
std::string dump(const Node& node);
/// Strings that YAML would read as something else become quoted.
Node from_json(const Json& value);
/// Every scalar becomes a string.
Json to_json(const Node& node);

/// For each key of `map` that is not in `known`, naming the nearest known one: an InputError, or a warning.
void reject_unknown_keys(const Node& map, const Strings& known);
void warn_of_unknown_keys(const Node& map, const Strings& known, Reporter& reporter);

}  // namespace pkgbuild::yaml
