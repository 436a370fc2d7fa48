#pragma once

#include "pkgbuild/base/reporter.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::net {

/// TLS and proxy settings, from the environment and .condarc.
struct Settings {
  bool verify_tls = true;
  fs::path ca_file;
  /// By URL scheme, and "all".
  StringMap proxies;
  std::string no_proxy;
};

/// A fault that may be gone on a later try.
class PassingFault : public Failure {
 public:
  using Failure::Failure;
};

/// Completes `file` from an http, https, ftp or file URL, resuming from what it already holds where the server
/// allows. Retries passing faults with back-off before it throws.
void download(const std::string& url, const fs::path& file, const Settings& settings, Reporter& reporter);

}  // namespace pkgbuild::net
