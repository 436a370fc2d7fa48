#pragma once

#include "document.hpp"

namespace pkgbuild::recipe::meta {

/// The Jinja function compiler, stdlib, cdt, pin_compatible or pin_subpackage, or the module `time` or `datetime`.
/// The result refers to `variant`, and adds the pins that it makes to `pins`.
std::optional<jinja::Value> recipe_function(std::string_view name, const variant::Variant& variant,
                                            std::vector<Pin>& pins, UnixTime time);

/// The packages are known only after the solve, so a recipe that looks at them is refused.
void check_resolved_packages(const std::string& text, const fs::path& file);

}  // namespace pkgbuild::recipe::meta
