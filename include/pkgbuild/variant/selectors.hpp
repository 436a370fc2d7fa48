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
Names selector_names(std::string_view target_platform, std::string_view build_platform, const Environment& environment);

struct Selection {
  /// Without selectors and comment lines. Every line keeps its number.
  std::string text;
  /// The lines, counted from 1, that are empty now because their selector is false.
  std::set<int> dropped;
};

/// `locate` gives the place of a line. A name that `context` does not know is false, and gets a warning if it looks
/// like a misspelling of a known one. Brackets without a `#` are a selector only after a value, and only if all their
/// names are known.
Selection select_lines(std::string_view text, const std::function<Location(int line)>& locate,
                       const jinja::Context& context, Reporter& reporter);

}  // namespace pkgbuild::variant
