#include "plot.hpp"

#include <algorithm>

namespace pkgbuild::nightly {
namespace {

constexpr double width = 420;
constexpr double height = 112;
constexpr double left = 70;
constexpr double top = 8;
constexpr double bottom = 92;
constexpr std::size_t least_slots = 10;

std::string label(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor, text);
}

}  // namespace

std::string plot(std::string_view title, const std::vector<Point>& points, std::string (*format_value)(double)) {
  if (points.empty()) return "";
  const double highest = std::ranges::max(points, {}, &Point::value).value;
  const double slot = (width - left) / static_cast<double>(std::max(points.size(), least_slots));

  std::string svg;
  for (const auto& [y, value] : {std::pair{top, highest}, std::pair{bottom, 0.0}}) {
    svg += fmt::format(R"(<path d="M{} {}H{}"/>)", left, y, width);
    svg += label(left - 6, y + 4, "end", value > 0 ? format_value(value) : "0");
  }
  double x = left;
  for (const Point& point : points) {
    const double bar = highest > 0 ? point.value / highest * (bottom - top) : 0;
    svg += fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}: {}</title></rect>)",
                       x + (slot * 0.1), bottom - bar, slot * 0.8, bar, format_time(point.time, "%Y-%m-%d %H:%M"),
                       format_value(point.value));
    x += slot;
  }
  svg += label(left, height - 4, "start", format_time(points.front().time, "%b %d"));
  if (points.size() > 2) svg += label(x, height - 4, "end", format_time(points.back().time, "%b %d"));
  return fmt::format(
      R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 {1} {2}" role="img" aria-label="{0}">{3}</svg></figure>)",
      title, width, height, svg);
}

}  // namespace pkgbuild::nightly
