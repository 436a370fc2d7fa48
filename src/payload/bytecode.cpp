#include <set>

#include "patterns.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/installation.hpp"
#include "python_paths.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

bool keeps_bytecode(const Rules& rules) {
  return !serves_every_python(rules) && (rules.noarch.empty() || rules.dialect == Dialect::rattler_build);
}

/// Bytecode that the script made is compiled again even where the recipe asks for none: it holds a time and a path.
std::set<std::string> sources_to_compile(const Rules& rules, const Strings& selected) {
  std::set<std::string> compiled_before;
  for (const std::string& path : selected) compiled_before.insert(source_of_bytecode(path));
  std::set<std::string> sources;
  for (const std::string& path : selected) {
    if (!path.ends_with(".py")) continue;
    const bool skipped = (rules.dialect == Dialect::conda_build && path.starts_with("bin")) ||
                         picks_by_name(rules.dialect, rules.skip_compile_pyc, path);
    if (!skipped || compiled_before.contains(path)) sources.insert(path);
  }
  return sources;
}

/// The prefix is the one folder that both we and the runner's Python are sure to see.
void run_compiler(const Request& request, const std::set<std::string>& sources) {
  const fs::path folder = ".pkgbuild-bytecode";
  write_file(request.prefix / folder / "compile.py", read_file(data_folder() / "share/compile_bytecode.py"));
  write_file(request.prefix / folder / "sources", join({sources.begin(), sources.end()}, std::string_view("\0", 1)));
  request.run_python({"-BS", "-Wignore", folder / "compile.py", folder / "sources"});
  remove_tree(request.prefix / folder);
}

}  // namespace

Strings compile_bytecode(const Request& request, Strings selected) {
  if (!keeps_bytecode(request.rules)) {
    std::erase_if(selected, [](const std::string& path) { return path.ends_with(".pyc"); });
    return selected;
  }
  const std::set<std::string> sources = sources_to_compile(request.rules, selected);
  if (sources.empty() || !request.run_python) return selected;
  run_compiler(request, sources);

  std::set<std::string> all(selected.begin(), selected.end());
  for (const std::string& path : list_files(request.prefix)) {
    if (!path.contains(".opt-") && sources.contains(source_of_bytecode(path))) all.insert(path);
  }
  return {all.begin(), all.end()};
}

}  // namespace pkgbuild::payload
