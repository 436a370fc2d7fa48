#pragma once

#include "pkgbuild/base/clock.hpp"

namespace pkgbuild::nightly {

struct Point {
  UnixTime time = 0;
  double value = 0;
};

/// An HTML figure with a bar for each point, oldest first, on an axis from zero. Empty without points.
std::string plot(std::string_view title, const std::vector<Point>& points, std::string (*format_value)(double));

}  // namespace pkgbuild::nightly
