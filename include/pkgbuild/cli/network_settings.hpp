#pragma once

#include "pkgbuild/channel/destination.hpp"
#include "pkgbuild/cli/command.hpp"
#include "pkgbuild/net/download.hpp"

namespace pkgbuild::cli {

/// From the proxy and CA variables, then .condarc (ssl_verify, proxy_servers, remote_*), then its CONDA_* variables.
net::Settings network_settings(const Context& context);

/// What opening a destination needs.
channel::Access destination_access(const Context& context);

}  // namespace pkgbuild::cli
