#include "pkgbuild/nightly/store.hpp"

#include <algorithm>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/machine.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild::nightly {
namespace {

/// Sorted. Other folders there are not ours to read or remove.
Strings folders_named(const fs::path& parent, std::string_view pattern) {
  const Regex form(pattern);
  Strings names;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(parent, missing)) {
    const std::string name = entry.path().filename().string();
    if (form.full_match(name)) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

template <class T>
std::optional<T> read(const fs::path& file, T (*convert)(const Json&)) {
  if (!fs::exists(file)) return std::nullopt;
  const Json record = load_record(file);
  try {
    return convert(record);
  } catch (const InputError& error) {
    throw InputError({.file = file}, fmt::format("this record is damaged: {}", error.what()), "remove the file");
  }
}

}  // namespace

Strings Store::runs() const {
  return folders_named(root_ / "runs", R"(\d{8}T\d{6}Z)");
}

std::optional<Start> Store::open_run() const {
  const Strings all = runs();
  if (all.empty() || fs::exists(run_folder(all.back()) / "report.json")) return std::nullopt;
  return read(run_folder(all.back()) / "start.json", start_from_json);
}

std::optional<Start> Store::reopen_last_run() const {
  for (const std::string& run : runs() | std::views::reverse) {
    if (!fs::exists(run_folder(run) / "start.json")) continue;
    fs::remove(run_folder(run) / "report.json");
    return start_of(run);
  }
  return std::nullopt;
}

Start Store::start_of(const std::string& run) const {
  auto start = read(run_folder(run) / "start.json", start_from_json);
  if (!start) throw InputError(fmt::format("{} has no run {}", root_.string(), run));
  return std::move(*start);
}

void Store::save(const Start& start) const {
  save_record(run_folder(start.id) / "start.json", to_json(start));
}

std::optional<CellResult> Store::result(const std::string& run, const std::string& cell) const {
  return read(cell_folder(run, cell) / "result.json", cell_result_from_json);
}

void Store::save(const std::string& run, const CellResult& result) const {
  const fs::path builds = root_ / "cells" / result.id;
  const bool is_adopted = result.status == Status::unchanged && result.built_in.starts_with("published-");
  const bool good_build = is_adopted || (result.status == Status::built && result.has_packages());
  if (good_build) save_record(builds / "latest.json", to_json(result));
  save_record(cell_folder(run, result.id) / "result.json", to_json(result));
  if (!good_build) return;
  for (const std::string& other : folders_named(builds, R"(\d{8}T\d{6}Z|published-\w+)")) {
    if (other != (is_adopted ? result.built_in : run)) remove_tree(builds / other);
  }
}

std::optional<CellResult> Store::latest_build(const std::string& cell) const {
  auto latest = read(root_ / "cells" / cell / "latest.json", cell_result_from_json);
  const auto is_there = [&](const Package& package) { return fs::exists(root_ / package.file); };
  if (latest && !std::ranges::all_of(latest->packages, is_there)) return std::nullopt;
  return latest;
}

std::optional<Run> Store::finished(const std::string& run) const {
  return read(run_folder(run) / "report.json", run_from_json);
}

std::vector<Run> Store::history(Reporter& reporter) const {
  const Strings ids = runs();
  std::vector<std::optional<Run>> found(ids.size());
  parallel_for(ids.size(), [&](std::size_t index) {
    try {
      found[index] = finished(ids[index]);
    } catch (const InputError& error) {
      reporter.warning(error.where(), fmt::format("left out of the plots: {}", error.what()));
    }
  });
  std::vector<Run> history;
  for (std::optional<Run>& run : found) {
    if (run) history.push_back(std::move(*run));
  }
  return history;
}

void Store::save(const Run& run, std::size_t history) const {
  save_record(run_folder(run.id) / "report.json", to_json(run));
  const fs::path link = root_ / ".latest";
  fs::remove(link);
  fs::create_directory_symlink(fs::path("runs") / run.id, link);
  fs::rename(link, root_ / "latest");

  remove_tree(checkouts_folder());
  const Strings all = runs();
  for (std::size_t index = 0; index + history < all.size(); ++index) remove_tree(run_folder(all[index]));
}

}  // namespace pkgbuild::nightly
