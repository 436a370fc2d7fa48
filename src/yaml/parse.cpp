#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <spanstream>
#include <unordered_map>

#include "pkgbuild/base/files.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::yaml {
namespace {

/// Copies yaml-cpp's events into our tree. Its own tree keeps the first of two equal keys, lets aliases form cycles
/// and has no merge keys.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(std::string_view text, std::string origin, const ParseOptions& options)
      : text_(text), origin_(std::move(origin)), options_(options) {}

  [[nodiscard]] const Node& root() const { return root_; }

  [[nodiscard]] Location locate(const YAML::Mark& mark) const {
    Location where{.file = origin_, .line = mark.line + 1, .column = mark.column + 1};
    return options_.locate ? options_.locate(std::move(where)) : where;
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    // An empty value is marked at whatever follows it; its key is the better place to point at.
    const bool is_value = !open_.empty() && open_.back().is_map && open_.back().children.size() % 2 == 1;
    const Node node = Node::null(is_value ? open_.back().children.back().where() : locate(mark));
    add(node, anchor, {}, node.where());
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(locate(mark), "this alias is part of the value that it names");
    add(found->second.node, YAML::NullAnchor, found->second.extent, locate(mark));
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    require_closing_quote(mark);
    const Node node = Node::scalar(value, locate(mark), tag != "?");
    add(node, anchor, {.bytes = value.size()}, node.where());
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    begin(mark, anchor, false);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    begin(mark, anchor, true);
  }
  void OnSequenceEnd() override { end(); }
  void OnMapEnd() override { end(); }

 private:
  /// Of a value with its aliases expanded.
  struct Extent {
    std::size_t nodes = 1;
    std::size_t bytes = 0;
    std::size_t depth = 0;
  };
  struct Collection {
    bool is_map;
    Location where;
    YAML::anchor_t anchor;
    Extent extent{.depth = 1};
    /// For a map, keys and values in turn.
    std::vector<Node> children;
  };
  struct Anchored {
    Node node;
    Extent extent;
  };

  /// yaml-cpp takes the end of the file for a closing quote.
  void require_closing_quote(const YAML::Mark& mark) const {
    const auto start = static_cast<std::size_t>(mark.pos);
    if (start >= text_.size() || (text_[start] != '"' && text_[start] != '\'')) return;
    const char quote = text_[start];
    for (std::size_t at = start + 1; at < text_.size(); ++at) {
      if (text_.substr(at).starts_with(quote == '"' ? "\\" : "''")) {
        ++at;
      } else if (text_[at] == quote) {
        return;
      }
    }
    throw InputError(locate(mark), "this quote is never closed");
  }

  void begin(const YAML::Mark& mark, YAML::anchor_t anchor, bool is_map) {
    const Location where = locate(mark);
    count({.depth = 1}, where);
    open_.push_back({.is_map = is_map, .where = where, .anchor = anchor});
  }

  void end() {
    Collection done = std::move(open_.back());
    open_.pop_back();
    attach(
        done.is_map ? Node::map(pair_up(done.children), done.where) : Node::list(std::move(done.children), done.where),
        done.anchor, done.extent);
  }

  [[nodiscard]] std::vector<Entry> pair_up(const std::vector<Node>& children) const {
    std::vector<Entry> entries;
    std::vector<Node> merged;
    std::unordered_map<std::string, std::size_t> positions;
    for (std::size_t at = 0; at + 1 < children.size(); at += 2) {
      const Node& key = children[at];
      if (key.is_list() || key.is_map()) {
        throw InputError(key.where(), "a key must be a single word", "quote a value that starts with { or [");
      }
      Entry entry{.key = key.text_or("null"), .value = children[at + 1], .where = key.where()};
      if (entry.key == "<<" && !key.is_quoted()) {
        std::ranges::copy(entry.value.items(), std::back_inserter(merged));
      } else if (const auto [known, is_new] = positions.emplace(entry.key, entries.size()); is_new) {
        entries.push_back(std::move(entry));
      } else if (options_.last_duplicate_wins) {
        entries[known->second] = std::move(entry);
      } else {
        throw InputError(entry.where,
                         fmt::format("'{}' is already set on line {}", entry.key, entries[known->second].where.line));
      }
    }
    for (const Node& defaults : merged) {
      for (const Entry& entry : defaults.entries()) {
        if (positions.emplace(entry.key, entries.size()).second) entries.push_back(entry);
      }
    }
    return entries;
  }

  void count(const Extent& extent, const Location& where) {
    nodes_ += extent.nodes;
    bytes_ += extent.bytes;
    if (std::cmp_greater(open_.size() + extent.depth, max_depth)) {
      throw InputError(where, fmt::format("YAML is nested deeper than {} levels", max_depth));
    }
    if (nodes_ > max_nodes) {
      throw InputError(where, fmt::format("YAML holds more than {} values, aliases expanded", max_nodes));
    }
    if (bytes_ > max_text_file_size) {
      throw InputError(where,
                       fmt::format("YAML holds more than {} MiB of text, aliases expanded", max_text_file_size >> 20U));
    }
  }

  void add(const Node& node, YAML::anchor_t anchor, const Extent& extent, const Location& where) {
    count(extent, where);
    attach(node, anchor, extent);
  }

  void attach(Node node, YAML::anchor_t anchor, const Extent& extent) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = {.node = node, .extent = extent};
    if (open_.empty()) {
      root_ = std::move(node);
      return;
    }
    Collection& parent = open_.back();
    parent.children.push_back(std::move(node));
    parent.extent.nodes += extent.nodes;
    parent.extent.bytes += extent.bytes;
    parent.extent.depth = std::max(parent.extent.depth, extent.depth + 1);
  }

  std::string_view text_;
  std::string origin_;
  const ParseOptions& options_;
  std::vector<Collection> open_;
  std::unordered_map<YAML::anchor_t, Anchored> anchors_;
  std::size_t nodes_ = 0;
  std::size_t bytes_ = 0;
  Node root_;
};

std::string hint_for(std::string_view text, const YAML::Mark& mark) {
  const Strings all = lines(text);
  if (mark.line < 0 || std::cmp_greater_equal(mark.line, all.size())) return {};
  const std::string& line = all[mark.line];
  return line.find('\t') < line.find_first_not_of(" \t") ? "indent with spaces, not tabs" : "";
}

}  // namespace

Node parse(std::string_view text, const std::string& origin, const ParseOptions& options) {
  // yaml-cpp reads a whole collection in brackets before it reports any of it, at hundreds of bytes a value.
  if (std::cmp_greater(std::ranges::count_if(text, [](char c) { return c == '[' || c == '{' || c == ','; }),
                       max_nodes)) {
    throw InputError({.file = origin}, fmt::format("YAML holds more than {} values", max_nodes));
  }
  TreeBuilder builder(text, origin, options);
  try {
    std::ispanstream stream(std::span<const char>{text});
    YAML::Parser parser(stream);
    parser.HandleNextDocument(builder);
    const Node root = builder.root();
    if (parser.HandleNextDocument(builder) && !builder.root().is_null()) {
      throw InputError(builder.root().where(), "bad YAML: this starts a second document",
                       "indent it like the lines above, or remove the --- before it");
    }
    return root.is_null() ? Node::null({.file = origin}) : root;
  } catch (const YAML::Exception& error) {
    throw InputError(builder.locate(error.mark), "bad YAML: " + error.msg, hint_for(text, error.mark));
  }
}

Node load(const fs::path& file, const ParseOptions& options) {
  return parse(read_text(file), file.string(), options);
}

}  // namespace pkgbuild::yaml
