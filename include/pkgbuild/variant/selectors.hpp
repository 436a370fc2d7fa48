#pragma once

#include "pkgbuild/base/reporter.hpp"
#include "pkgbuild/jinja/template.hpp"
#include "pkgbuild/variant/toolchain.hpp"

/// conda-build's line selectors: `- zlib  # [linux and py >= 39]`.
namespace pkgbuild::variant {

using Names = std::map<std::string, jinja::Value, std::less<>>;

/// Throws InputError, naming the nearest, unless `platform` is one that conda knows, such as "osx-arm64".
void check_platform(std::string_view platform);

/// linux, unix, win, x86_64, aarch64 and so on, each true or false, with target_platform and build_platform.
Names platform_names(std::string_view target_platform, std::string_view build_platform);

/// Those, and Python's: `os`, `environ`, `int`, `str`, `len` and so on.
Names selector_names(std::string_view target_platform, std::string_view build_platform,
                     const Environment& environment);

/// A line cut at its selector.
struct SelectedLine {
  std::string_view content;
  /// Without brackets; empty if the line has none.
  std::string_view selector;
};
SelectedLine split_selector(std::string_view line);

/// `text` without selectors, and with the lines of the false ones emptied, so that line numbers stay. `locate` gives
/// the place of a line, counted from 1. A name that `lookup` does not know is false, and gets a warning if it looks
/// like a misspelling of one in `known_names`.
std::string select_lines(std::string_view text, const std::function<Location(int line)>& locate,
                         const jinja::Context& context, Reporter& reporter);

}  // namespace pkgbuild::variant
