#include "trends.hpp"

#include "results.hpp"
#include "wording.hpp"

namespace pkgbuild::nightly {

void Trends::add(const Run& run) {
  Point size{.time = run.stamp};
  Point time{.time = run.stamp};
  for (const CellResult& cell : run.cells) {
    const auto bytes = cell.has_packages() ? static_cast<double>(cell.size()) : 0;
    size.value += bytes;
    time.value += cell.seconds;
    if (cell.status != Status::built) continue;
    Series& series = cells_[cell.id];
    series.sizes.push_back({.time = run.stamp, .value = bytes});
    series.times.push_back({.time = run.stamp, .value = cell.seconds});
    for (const auto& [check, results] : cell.results.object()) {
      for (const auto& [name, value] : results.object()) {
        // A plot's axis starts at zero.
        if (!value.is_number() || value.number() < 0) continue;
        series.figures[fmt::format("{}: {}", check, name)].push_back({.time = run.stamp, .value = value.number()});
      }
    }
  }
  runs_.sizes.push_back(size);
  runs_.times.push_back(time);
}

std::string Trends::plots_of_runs() const {
  return runs_.plots("Size of all packages, by run", "Build time of all cells, by run");
}

std::string Trends::plots_of_cell(const std::string& id) const {
  const auto found = cells_.find(id);
  return found == cells_.end() ? "" : found->second.plots("Size of each build", "Time of each build");
}

std::string Trends::Series::plots(std::string_view size_title, std::string_view time_title) const {
  const auto as_size = [](double bytes) { return human_size(static_cast<std::uint64_t>(bytes)); };
  std::string html = plot(size_title, sizes, as_size) + plot(time_title, times, human_duration);
  for (const auto& [title, points] : figures) html += plot(markup_text(title), points, figure_text);
  return fmt::format(R"(<div class="plots">{}</div>)", html);
}

}  // namespace pkgbuild::nightly
