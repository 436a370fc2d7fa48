#pragma once

#include "pkgbuild/nightly/records.hpp"

namespace pkgbuild::nightly {

/// One check's results, side by side for the cells that have any. All of it is plain text.
struct ResultTable {
  std::string check;
  /// "Cell", the results' names, and "Run", which says when a row was measured.
  Strings header;
  std::vector<Strings> rows;
};

std::vector<ResultTable> result_tables(const Run& run);

/// Without the digits that nobody reads.
std::string figure_text(double number);

}  // namespace pkgbuild::nightly
