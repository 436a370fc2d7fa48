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

/// The raw contents of each `<tag>` in one of S3's replies, which have no attributes there and no nested namesakes.
std::vector<std::string_view> xml_elements(std::string_view xml, std::string_view tag);
/// The text of the first, or empty.
std::string xml_text(std::string_view xml, std::string_view tag);

}  // namespace pkgbuild::channel
