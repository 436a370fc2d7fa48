#pragma once

#include "pkgbuild/cli/command.hpp"
#include "pkgbuild/net/download.hpp"

namespace pkgbuild::cli {

/// From the proxy and CA variables, and from .condarc's ssl_verify and proxy_servers.
net::Settings network_settings(const Context& context);

}  // namespace pkgbuild::cli
