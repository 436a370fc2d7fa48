#pragma once

#include "pkgbuild/recipe/output.hpp"
#include "pkgbuild/variant/config.hpp"

namespace pkgbuild::recipe::meta {

/// PKG_HASH while a recipe renders.
inline constexpr std::string_view hash_placeholder = "1234567";
inline constexpr std::string_view languages_placeholder = "{languages}";

/// The `used` keys that enter the hash. Those that the build string spells out do not.
Json hashed_keys(const variant::Variant& used, const variant::Config& config, bool pins_numpy);
Json with_virtual_packages(Json hashed, const Strings& run);

/// The version of a package in the host environment, if it is there.
using HostVersion = std::function<std::optional<std::string>(std::string_view name)>;

/// Fills in the output's pattern.
std::string build_string(const Output& output, const Json& hashed, const Strings& run, const HostVersion& host);

/// A pattern that the output's build string matches whatever the solve gives.
std::string any_hash(const Output& output);

}  // namespace pkgbuild::recipe::meta
