#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::net {

/// The functions here throw InputError for a text that is no URL.
struct Url {
  std::string scheme;
  /// Decoded.
  std::string user;
  std::string password;
  std::string host;
  /// Empty for the scheme's default.
  std::string port;
  /// Still percent-encoded.
  std::string path;

  static Url parse(const std::string& text);
  /// "scheme://host:port": what credentials are bound to.
  [[nodiscard]] std::string origin() const;
};

/// `reference` as a link on the page `base`, with spaces and other raw bytes encoded.
std::string resolve_url(const std::string& base, const std::string& reference);

/// Fit for a message: without credentials, and without the query, which may hold a signature.
std::string printable_url(std::string_view url);

}  // namespace pkgbuild::net
