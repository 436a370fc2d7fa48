#pragma once

#include "scope.hpp"

/// The variables, functions and filters of CEP 39.
namespace pkgbuild::recipe::v1 {

/// The value of `Session::globals`. Its functions refer to `options` and `reporter`.
variant::Names global_names(const fs::path& folder, const RenderOptions& options, Reporter& reporter);

/// `compiler`, `stdlib` or `cdt`, which read the variant through `scope`.
std::optional<jinja::Value> variant_function(std::string_view name, Scope& scope);

const std::map<std::string, jinja::Function, std::less<>>& filters();

}  // namespace pkgbuild::recipe::v1
