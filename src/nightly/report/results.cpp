#include "results.hpp"

#include <set>

namespace pkgbuild::nightly {
namespace {

std::string result_text(const Json& value) {
  if (value.is_integer()) return std::to_string(value.integer());
  return value.is_number() ? figure_text(value.number()) : value.string_or("");
}

ResultTable table_of(const Run& run, const std::string& check, const std::set<std::string>& names) {
  ResultTable table{.check = check, .header = {"Cell"}};
  table.header.insert(table.header.end(), names.begin(), names.end());
  table.header.emplace_back("Run");
  for (const CellResult& cell : run.cells) {
    if (!cell.results.contains(check)) continue;
    Strings& row = table.rows.emplace_back(Strings{cell.id});
    for (const std::string& name : names) row.push_back(result_text(cell.results[check][name]));
    row.push_back(cell.status == Status::unchanged ? cell.built_in : run.id);
  }
  return table;
}

}  // namespace

std::vector<ResultTable> result_tables(const Run& run) {
  std::map<std::string, std::set<std::string>> names_by_check;
  for (const CellResult& cell : run.cells) {
    for (const auto& [check, results] : cell.results.object()) {
      for (const auto& [name, value] : results.object()) names_by_check[check].insert(name);
    }
  }
  std::vector<ResultTable> tables;
  tables.reserve(names_by_check.size());
  for (const auto& [check, names] : names_by_check) tables.push_back(table_of(run, check, names));
  return tables;
}

std::string figure_text(double number) {
  return fmt::format("{:.6g}", number);
}

}  // namespace pkgbuild::nightly
