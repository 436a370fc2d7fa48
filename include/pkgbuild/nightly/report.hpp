#pragma once

#include "pkgbuild/nightly/records.hpp"

namespace pkgbuild::nightly {

/// The text of each cell's logs, by its id.
using Logs = StringMap;

/// The logs in a cell's folder as one text. A long one keeps its end.
std::string read_logs(const fs::path& cell_folder, std::size_t limit);

/// "3 built, 4 unchanged, 1 failed".
std::string tally(const Run& run);
/// One line: the cell's version and what became of its packages, or what went wrong.
std::string outcome_of(const CellResult& cell);

std::string junit_report(const Run& run, const Logs& logs);
std::string markdown_report(const Run& run);
/// One page that needs no other file. `earlier` is oldest first.
std::string html_report(const Run& run, const Logs& logs, const std::vector<Run>& earlier);

}  // namespace pkgbuild::nightly
