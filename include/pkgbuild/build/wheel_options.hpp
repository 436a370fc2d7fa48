#pragma once

#include "pkgbuild/base/text.hpp"

namespace pkgbuild::build {

struct WheelOptions {
  std::string index_url;
  Strings extra_index_urls;
  bool pre = false;
};

}  // namespace pkgbuild::build
