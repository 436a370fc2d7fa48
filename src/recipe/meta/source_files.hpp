#pragma once

#include "../front_end.hpp"
#include "pkgbuild/source/preview.hpp"

namespace pkgbuild::recipe::meta {

/// What a template may read of the recipe's folder and of one set of sources. Each answer is worked out once.
class SourceFiles {
 public:
  /// `options` and `reporter` must outlive it.
  SourceFiles(fs::path recipe_folder, std::vector<source::Source> sources, const RenderOptions& options,
              Reporter& reporter);

  /// GIT_*; empty if the sources are no git repository, or are not at hand.
  const Environment& git_variables();
  /// The Jinja function load_file_regex, load_file_data, load_setup_py_data and so on; it refers to this object.
  std::optional<jinja::Value> function(std::string_view name);

 private:
  const std::string& read(const std::string& file, bool from_recipe_folder);
  jinja::Value search(const jinja::Arguments& call);
  jinja::Value load_data(const jinja::Arguments& call);
  jinja::Value load_setup(const jinja::Arguments& call);

  fs::path recipe_folder_;
  bool has_missing_folder_ = false;
  source::Preview preview_;
  const RenderOptions& options_;
  Reporter& reporter_;
  std::optional<Environment> git_variables_;
  std::map<fs::path, std::string> texts_;
  std::map<fs::path, Json> setups_;
};

}  // namespace pkgbuild::recipe::meta
