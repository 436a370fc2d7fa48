#pragma once

#include <unordered_map>

#include "outline.hpp"
#include "pkgbuild/variant/config.hpp"

namespace pkgbuild::recipe::meta {

/// Finds the variant keys that a text uses, by conda-build's rules. It remembers each line's answer, since the same
/// lines come up for every variant and output.
class KeyFinder {
 public:
  explicit KeyFinder(const variant::Config& config);

  /// In the selectors of lines as they were written.
  variant::KeySet in_selectors(const Lines& lines);
  /// In Jinja tags, as a requirement without a version, and through compiler(), stdlib() and cdt().
  variant::KeySet in_text(const Lines& lines);
  /// As `$key` in a .sh file, or `%key%` in a .bat file. Empty for any other file, or a missing one.
  const variant::KeySet& in_script(const fs::path& file);

 private:
  struct Key {
    std::string name;
    /// No line without this can use the key: the name, or a compiler's language.
    std::string sign;
    std::optional<Regex> in_selector;
    std::optional<Regex> in_text;
  };
  struct Found {
    Strings in_selector;
    Strings in_text;
  };

  const Found& search(std::string_view line);

  std::vector<Key> keys_;
  bool has_sysroot_ = false;
  std::unordered_map<std::string, Found> lines_;
  std::map<fs::path, variant::KeySet> scripts_;
};

}  // namespace pkgbuild::recipe::meta
