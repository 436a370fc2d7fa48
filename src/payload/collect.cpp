#include <span>

#include "patterns.hpp"
#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "steps.hpp"

namespace pkgbuild::payload {

void rewrite(const fs::path& file, std::string_view contents) {
  write_file(file, contents, static_cast<unsigned>(fs::status(file).permissions()) | 0600U);
}

std::string first_few(const Strings& paths) {
  constexpr std::size_t shown = 3;
  if (paths.size() <= shown) return join(paths, ", ");
  return fmt::format("{} and {} more", fmt::join(std::span(paths).first(shown), ", "), paths.size() - shown);
}

void apply_replacements(const Request& request) {
  for (const Rules::Replacement& step : request.rules.replacements) {
    const Regex regex(step.regex);
    for (const std::string& path : list_files(request.destination)) {
      const fs::path file = request.destination / path;
      // rattler-build matches absolute paths here, so recipes write "*/name" for a file at any depth.
      const bool picked =
          picks(request.rules.dialect, step.files, path) || picks(request.rules.dialect, step.files, "/" + path);
      if (picked && !fs::is_symlink(file)) rewrite(file, regex.replace(read_file(file), step.replacement));
    }
  }
}

Payload collect(const Request& request, Reporter& reporter) {
  const Snapshot now = snapshot(request.prefix);
  Strings selected = select_files(request, now, reporter);
  report_damage(request, now, selected, reporter);
  const Layout layout = lay_out(request, compile_bytecode(request, std::move(selected)));
  stage(request, layout, reporter);
  write_scripts(request, layout);
  make_rpaths_relative(request, layout, reporter);
  apply_replacements(request);
  return {.root = request.destination, .entries = describe_files(request, reporter)};
}

}  // namespace pkgbuild::payload
