#pragma once

#include "../opening.hpp"

namespace pkgbuild::channel::anaconda {

struct Account {
  std::string api_url;
  /// Empty for the token's own.
  std::string owner;
  std::string token;
  bool private_packages = false;
  net::Settings network;
};

/// From the destination's settings, and then from where anaconda-client looks: its variables, its config.yaml files
/// and its token files.
Account find_account(const Opening& opening);

}  // namespace pkgbuild::channel::anaconda
