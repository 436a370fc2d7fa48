#pragma once

#include "pkgbuild/nightly/records.hpp"
#include "plot.hpp"

namespace pkgbuild::nightly {

/// How sizes, times and the checks' figures went from run to run, as HTML plots.
class Trends {
 public:
  /// Oldest first.
  void add(const Run& run);

  [[nodiscard]] std::string plots_of_runs() const;
  [[nodiscard]] std::string plots_of_cell(const std::string& id) const;

 private:
  struct Series {
    std::vector<Point> sizes;
    std::vector<Point> times;
    /// By "check: name".
    std::map<std::string, std::vector<Point>> figures;

    [[nodiscard]] std::string plots(std::string_view size_title, std::string_view time_title) const;
  };

  Series runs_;
  std::map<std::string, Series> cells_;
};

}  // namespace pkgbuild::nightly
