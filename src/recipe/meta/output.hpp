#pragma once

#include "usage.hpp"

namespace pkgbuild::recipe::meta {

/// The package's version and build number, or those that `overrides` gives.
std::string version_of(const Sections& sections, const Document& document, const Overrides& overrides);
std::int64_t number_of(const Sections& sections, const Document& document, const Overrides& overrides);

Output read_output(const Package& package, const Usage& usage, const variant::Config& config,
                   const RenderOptions& options);

}  // namespace pkgbuild::recipe::meta
