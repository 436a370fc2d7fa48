#include "check_files.hpp"

#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/folders.hpp"

namespace pkgbuild::nightly {
namespace {

constexpr std::uint64_t largest_results_file = std::uint64_t{1} << 20U;
constexpr std::size_t most_results = 50;
constexpr std::size_t longest_result = 100;

Json::Object read_results(const fs::path& file) {
  // A link could lead to any file of this machine.
  if (!fs::is_regular_file(fs::symlink_status(file))) throw InputError("it is no plain file");
  if (fs::file_size(file) > largest_results_file) throw InputError("it is larger than 1 MiB");
  const Json all = Json::parse(read_text(file), file.string());
  Json::Object results;
  for (const auto& [name, value] : all.object()) {
    if (name.size() > longest_result) continue;
    if (value.is_number()) results[name] = value;
    if (value.is_string() && value.string().size() <= longest_result) results[name] = redact(value.string());
  }
  if (results.size() > most_results) throw InputError(fmt::format("it has more than {} results", most_results));
  return results;
}

}  // namespace

void note_what_checks_left(const fs::path& cell_folder, CellResult& result, Reporter& reporter) {
  const fs::path checks = cell_folder / "checks";
  result.check_files.clear();
  for (const std::string& file : fs::exists(checks) ? list_files(checks) : Strings{}) {
    result.check_files.push_back("checks/" + file);
    const Strings parts = split(file, '/');
    if (parts.size() != 2 || parts[1] != "results.json") continue;
    // A failed `command > results.json` leaves it empty, and its own error says more.
    if (result.status == Status::failed && fs::is_regular_file(checks / file) && fs::is_empty(checks / file)) continue;
    try {
      if (const Json::Object results = read_results(checks / file); !results.empty())
        result.results.set(parts[0], results);
    } catch (const InputError& error) {
      reporter.warning({.file = checks / file}, fmt::format("left out of the report: {}", error.what()));
    }
  }
}

}  // namespace pkgbuild::nightly
