#pragma once

#include "opening.hpp"

namespace pkgbuild::channel {

/// Where a bucket is, and how to sign for it.
struct S3Bucket {
  /// Without a final slash.
  std::string url;
  net::Credentials credentials;
  net::Settings network;
};

/// From the destination's settings, AWS's variables, and its credentials and config files, in this order.
S3Bucket find_bucket(const std::string& name, const Opening& opening);

}  // namespace pkgbuild::channel
