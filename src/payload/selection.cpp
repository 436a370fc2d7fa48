#include <algorithm>
#include <set>

#include "patterns.hpp"
#include "pkgbuild/base/regex.hpp"
#include "python_paths.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {
namespace {

/// Files that no package should have, because every package would bring its own or an installer owns them.
bool is_litter(Dialect dialect, std::string_view path) {
  static const Regex both(R"(\.(la|pyo)$|^share/info/dir$|^info/([^/]*\.json|files|has_prefix|no_link)$)"
                          R"(|^info/(recipe|tests?|pkgbuild)/)");
  static const Regex conda_build(R"((^|/)\.git(/|$)|\.DS_Store|^conda-meta|\.conda_trash(_\d+)*$|\.opt-\d\.pyc$)"
                                 R"(|/site-packages/easy-install\.pth$|^bin/(__pycache__/|[^/]*\.pyc$))");
  static const Regex rattler_build(R"((^|/)(\.DS_Store|conda-meta|CACHEDIR\.TAG)(/|$))");
  return both.search(path) || (dialect == Dialect::conda_build ? conda_build : rattler_build).search(path);
}

class Selector {
 public:
  Selector(const Request& request, const Snapshot& now)
      : request_(request),
        rules_(request.rules),
        now_(now),
        shared_(request.shared_files.begin(), request.shared_files.end()) {}

  [[nodiscard]] bool selects(const std::string& path) const {
    const bool forced = picks(rules_.dialect, rules_.always_include_files, path);
    if (!forced && (!is_wanted(path) || is_host_bytecode(path))) return false;
    return !is_litter(rules_.dialect, path) && !is_shadowed(path);
  }

 private:
  [[nodiscard]] bool is_wanted(const std::string& path) const {
    const bool installed = request_.installed.files.contains(path);
    if (!rules_.files) return !installed && (rules_.dialect == Dialect::rattler_build || !shared_.contains(path));
    const Patterns& files = *rules_.files;
    if (installed && !files.installed_too) return false;
    const bool all = files.include.empty() && rules_.dialect == Dialect::rattler_build;
    return (all || picks(rules_.dialect, files.include, path)) && !picks(rules_.dialect, files.exclude, path);
  }

  /// A script that imports a host package leaves that package's bytecode behind.
  [[nodiscard]] bool is_host_bytecode(const std::string& path) const {
    const std::string source = source_of_bytecode(path);
    return !source.empty() && request_.installed.files.contains(source) && !is_wanted(source) &&
           !picks(rules_.dialect, rules_.always_include_files, source);
  }

  /// rattler-build leaves out a module that an extension of the same name hides.
  [[nodiscard]] bool is_shadowed(const std::string& path) const {
    if (rules_.dialect != Dialect::rattler_build || !(path.ends_with(".py") || path.ends_with(".pyc"))) return false;
    return now_.files.contains(fs::path(path).replace_extension(".so").native());
  }

  const Request& request_;
  const Rules& rules_;
  const Snapshot& now_;
  std::set<std::string_view> shared_;
};

void report_idle_patterns(const Rules& rules, const Snapshot& now, Reporter& reporter) {
  const auto report = [&](std::string_view key, const Strings& patterns) {
    for (const std::string& pattern : patterns) {
      const Strings one{pattern};
      if (std::ranges::none_of(now.files, [&](const auto& file) { return picks(rules.dialect, one, file.first); })) {
        reporter.warning({}, fmt::format("`{}` in {} matches no file", pattern, key));
      }
    }
  };
  report("always_include_files", rules.always_include_files);
  if (rules.files) report("files", rules.files->include);
}

}  // namespace

Strings select_files(const Request& request, const Snapshot& now, Reporter& reporter) {
  report_idle_patterns(request.rules, now, reporter);
  const Selector selector(request, now);
  Strings selected;
  for (const auto& [path, stamp] : now.files) {
    if (selector.selects(path)) selected.push_back(path);
  }
  return selected;
}

}  // namespace pkgbuild::payload
