#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::channel {

/// The raw contents of each `<tag>` in one of S3's replies, which have no attributes there and no nested namesakes.
std::vector<std::string_view> xml_elements(std::string_view xml, std::string_view tag);
/// The text of the first, or empty.
std::string xml_text(std::string_view xml, std::string_view tag);

}  // namespace pkgbuild::channel
