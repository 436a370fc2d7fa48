#pragma once

#include "pkgbuild/yaml/node.hpp"

/// Readers of a plan's values. Each throws InputError at a wrong one.
namespace pkgbuild::nightly {

/// The position of the node's text among `choices`.
std::size_t read_choice(const yaml::Node& node, const Strings& choices);
std::int64_t read_number(const yaml::Node& node, std::int64_t least, std::int64_t most);
/// Letters, digits, `.`, `_` and `-`: safe as a file name.
std::string read_name(const yaml::Node& node);
/// Absolute, from a path that is relative to `folder`. It must exist.
fs::path read_path(const yaml::Node& node, const fs::path& folder);

/// Returns what `action` does, and gives its InputError the place `where` if it has none.
template <class Action>
auto locate_errors(const Location& where, const Action& action) {
  try {
    return action();
  } catch (const InputError& error) {
    if (!error.where().file.empty()) throw;
    throw InputError(where, error.what(), error.hint());
  }
}

/// `text` with `_` for each character that `read_name` would refuse.
std::string as_name(std::string_view text);

/// Throws InputError at a key of `map` that is neither a setting nor one of `keys`.
void allow_settings_and(const yaml::Node& map, Strings keys);

}  // namespace pkgbuild::nightly
