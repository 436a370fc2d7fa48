#include <algorithm>

#include "pkgbuild/nightly/report.hpp"
#include "wording.hpp"

namespace pkgbuild::nightly {
namespace {

std::string test_case(const CellResult& cell, const std::string& log) {
  std::string body;
  if (verdict_of(cell) == "failed") {
    body = fmt::format("      <failure message=\"{}\">{}</failure>\n", markup_text(outcome_of(cell)),
                       markup_text(error_of(cell)));
  } else if (cell.status != Status::built) {
    body = fmt::format("      <skipped message=\"{}: {}\"/>\n", verdict_of(cell), markup_text(outcome_of(cell)));
  }
  if (!log.empty()) body += fmt::format("      <system-out>{}</system-out>\n", markup_text(log));
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\" time=\"{:.3f}\">\n{}    </testcase>\n",
                     markup_text(cell.recipe), markup_text(cell.id), cell.seconds, body);
}

}  // namespace

std::string junit_report(const Run& run, const Logs& logs) {
  std::string cases;
  for (const CellResult& cell : run.cells) cases += test_case(cell, value_or(logs, cell.id));
  for (std::size_t index = 0; index < run.errors.size(); ++index) {
    cases += fmt::format("    <testcase classname=\"run\" name=\"error {}\"><error>{}</error></testcase>\n", index + 1,
                         markup_text(run.errors[index]));
  }
  const auto failures = std::ranges::count(run.cells, "failed", verdict_of);
  const auto built = std::ranges::count(run.cells, "built", verdict_of);
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{}" timestamp="{}">
{}  </testsuite>
</testsuites>
)",
                     markup_text(run.plan), run.cells.size() + run.errors.size(), failures, run.errors.size(),
                     std::ssize(run.cells) - failures - built, std::max<UnixTime>(run.finished - run.stamp, 0),
                     format_time(run.stamp, "%Y-%m-%dT%H:%M:%S"), cases);
}

}  // namespace pkgbuild::nightly
