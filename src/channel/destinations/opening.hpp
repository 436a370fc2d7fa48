#pragma once

#include "pkgbuild/channel/destination.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::channel {

/// All that a destination is opened from.
struct Opening {
  /// The DEST without its kind's prefix.
  std::string address;
  /// Its entry in the user's settings, or null.
  yaml::Node settings;
  const Access& access;
  Reporter& reporter;

  /// The first of these variables that is set and not empty.
  [[nodiscard]] std::string variable(const Strings& names) const;
  /// The entry's `key`, else the first of the variables.
  [[nodiscard]] std::string setting(std::string_view key, const Strings& variables = {}) const;
  /// From the entry's `token_variable` if it has one, and otherwise from the usual variables.
  [[nodiscard]] std::string token(const Strings& usual) const;
  /// The path that a variable holds, else `fallback` below the home folder.
  [[nodiscard]] fs::path place(const std::string& name, const fs::path& fallback) const;
};

/// Throws InputError for a text that is no http or https URL. Drops credentials, the query and a final slash.
std::string base_url(const std::string& text);

std::unique_ptr<Destination> open_anaconda(const Opening& opening);
std::unique_ptr<Destination> open_pypi(const Opening& opening);
std::unique_ptr<Destination> open_quetz(const Opening& opening);
std::unique_ptr<Destination> open_s3(const Opening& opening);

}  // namespace pkgbuild::channel
