#pragma once

#include "document.hpp"
#include "source_files.hpp"

namespace pkgbuild::recipe::meta {

/// Evaluates one meta.yaml: selectors, then Jinja, then selectors again, then YAML.
class RecipeFile {
 public:
  /// `options` and `reporter` must outlive it.
  RecipeFile(fs::path path, const RenderOptions& options, Reporter& reporter);

  /// A recipe may use its own name, version and sources, so it is evaluated until they stop changing. `package`
  /// replaces the PKG_* variables that this would give.
  Document evaluate(const variant::Variant& variant, const StringMap& package = {});

  [[nodiscard]] const fs::path& path() const { return path_; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  /// What one pass over the recipe tells the next.
  struct Learnt {
    Environment variables;
    SourceFiles* files = nullptr;

    bool operator==(const Learnt&) const = default;
  };
  class Pass;

  Learnt learn(const Document& document);
  SourceFiles& files_for(const std::string& key, const std::vector<source::Source>& sources);
  const jinja::Template& parsed(const std::string& selected);

  fs::path path_;
  std::string text_;
  const RenderOptions& options_;
  Reporter& reporter_;
  Environment environment_;
  UnixTime time_ = now();
  /// By the text after selectors, and by the `source` section.
  std::map<std::string, jinja::Template> templates_;
  std::map<std::string, SourceFiles> sources_;
};

}  // namespace pkgbuild::recipe::meta
