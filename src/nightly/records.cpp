#include "pkgbuild/nightly/records.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pkgbuild/base/files.hpp"

namespace pkgbuild::nightly {
namespace {

constexpr std::array<std::string_view, 5> status_names = {"built", "unchanged", "skipped", "failed", "blocked"};

template <class T>
Json list_json(const std::vector<T>& items, Json (*convert)(const T&)) {
  Json::Array list;
  for (const T& item : items) list.push_back(convert(item));
  return list;
}

template <class T>
std::vector<T> list_from(const Json& list, T (*convert)(const Json&)) {
  std::vector<T> items;
  for (const Json& item : list.array()) items.push_back(convert(item));
  return items;
}

bool flag(const Json& json) {
  return !json.is_null() && json.boolean();
}
double rounded(double seconds) {
  return std::round(seconds * 1000) / 1000;
}

UnixTime time_from(const Json& json) {
  const auto time = parse_time(json.string());
  if (!time) throw InputError(fmt::format("'{}' is no time", json.string()));
  return *time;
}

Status status_from(const Json& json) {
  const auto* found = std::ranges::find(status_names, json.string());
  if (found == status_names.end()) throw InputError(fmt::format("'{}' is no status of a cell", json.string()));
  return static_cast<Status>(found - status_names.begin());
}

Json planned_json(const PlannedCell& cell) {
  return Json::Object{{"id", cell.id},
                      {"needs", cell.needs},
                      {"commit", cell.commit},
                      {"version", cell.version},
                      {"names", cell.names},
                      {"inputs", cell.inputs},
                      {"has_gpu_tests", cell.has_gpu_tests},
                      {"skipped", cell.skipped},
                      {"error", cell.error},
                      {"withheld", cell.withheld}};
}

PlannedCell planned_from(const Json& json) {
  return {.id = json["id"].string(),
          .needs = json["needs"].strings(),
          .commit = json["commit"].string(),
          .version = json["version"].string(),
          .names = json["names"].strings(),
          .inputs = json["inputs"].string_map(),
          .has_gpu_tests = flag(json["has_gpu_tests"]),
          .skipped = json["skipped"].string(),
          .error = json["error"].string(),
          .withheld = json["withheld"].string()};
}

Json package_json(const Package& package) {
  return Json::Object{{"file", package.file.string()}, {"name", package.name},     {"version", package.version},
                      {"build", package.build},        {"subdir", package.subdir}, {"sha256", package.sha256},
                      {"size", package.size},          {"gpus", package.gpus}};
}

Package package_from(const Json& json) {
  return {.file = json["file"].string(),
          .name = json["name"].string(),
          .version = json["version"].string(),
          .build = json["build"].string(),
          .subdir = json["subdir"].string(),
          .sha256 = json["sha256"].string(),
          .size = static_cast<std::uint64_t>(json["size"].integer()),
          .gpus = json["gpus"].strings()};
}

Json publication_json(const Publication& publication) {
  return Json::Object{
      {"destination", publication.destination}, {"file", publication.file}, {"outcome", publication.outcome}};
}

Publication publication_from(const Json& json) {
  return {
      .destination = json["destination"].string(), .file = json["file"].string(), .outcome = json["outcome"].string()};
}

Json phase_json(const std::pair<std::string, double>& phase) {
  return Json::Object{{"name", phase.first}, {"seconds", rounded(phase.second)}};
}

std::pair<std::string, double> phase_from(const Json& json) {
  return {json["name"].string(), json["seconds"].number()};
}

}  // namespace

Json load_record(const fs::path& file) {
  Json record = Json::load(file);
  if (!record["format"].is_integer()) throw InputError({.file = file}, "this is no record of a run");
  if (record["format"].integer() > record_format) {
    throw InputError({.file = file},
                     fmt::format("a later pkgbuild wrote this, in format {}", record["format"].integer()),
                     "upgrade pkgbuild, or give the plan another output folder");
  }
  return record;
}

void save_record(const fs::path& file, Json record) {
  AtomicFile atomic(file);
  atomic.file().write(record.set("format", record_format).dump(1) + "\n");
  atomic.commit(true);
}

const PlannedCell& Start::cell(std::string_view cell_id) const {
  const auto found = std::ranges::find(cells, cell_id, &PlannedCell::id);
  if (found == cells.end()) throw InputError(fmt::format("the run {} has no cell '{}'", id, cell_id));
  return *found;
}

Json to_json(const Start& start) {
  return Json::Object{{"id", start.id},           {"stamp", format_time(start.stamp)},
                      {"request", start.request}, {"rebuild", start.rebuild},
                      {"commits", start.commits}, {"cells", list_json(start.cells, planned_json)}};
}

Start start_from_json(const Json& json) {
  return {.id = json["id"].string(),
          .stamp = time_from(json["stamp"]),
          .request = json["request"].string(),
          .rebuild = flag(json["rebuild"]),
          .commits = json["commits"].string_map(),
          .cells = list_from(json["cells"], planned_from)};
}

std::string_view to_string(Status status) {
  return status_names.at(static_cast<std::size_t>(status));
}

std::uint64_t CellResult::size() const {
  std::uint64_t total = 0;
  for (const Package& package : packages) total += package.size;
  return total;
}

Json to_json(const CellResult& result) {
  Json json = Json::Object{{"id", result.id},
                           {"recipe", result.recipe},
                           {"flavour", result.flavour},
                           {"axes", result.axes},
                           {"commit", result.commit},
                           {"status", to_string(result.status)},
                           {"reason", result.reason},
                           {"passing_fault", result.passing_fault},
                           {"awaits_gpu", result.awaits_gpu},
                           {"attempts", result.attempts},
                           {"seconds", rounded(result.seconds)},
                           {"phases", list_json(result.phases, phase_json)},
                           {"cache_hits", result.cache_hits},
                           {"cache_misses", result.cache_misses},
                           {"skipped_tests", result.skipped_tests},
                           {"check_files", result.check_files},
                           {"built_in", result.built_in},
                           {"version", result.version},
                           {"build_number", result.build_number ? Json(*result.build_number) : Json()},
                           {"inputs", result.inputs},
                           {"packages", list_json(result.packages, package_json)},
                           {"publications", list_json(result.publications, publication_json)},
                           {"withheld", result.withheld},
                           {"publish_error", result.publish_error},
                           {"install_commands", result.install_commands}};
  if (!result.results.is_null()) json.set("results", result.results);
  return json;
}

CellResult cell_result_from_json(const Json& json) {
  const Json& number = json["build_number"];
  return {.id = json["id"].string(),
          .recipe = json["recipe"].string(),
          .flavour = json["flavour"].string(),
          .axes = json["axes"].string_map(),
          .commit = json["commit"].string(),
          .status = status_from(json["status"]),
          .reason = json["reason"].string(),
          .passing_fault = flag(json["passing_fault"]),
          .awaits_gpu = flag(json["awaits_gpu"]),
          .attempts = json["attempts"].integer(),
          .seconds = json["seconds"].number(),
          .phases = list_from(json["phases"], phase_from),
          .cache_hits = json["cache_hits"].integer(),
          .cache_misses = json["cache_misses"].integer(),
          .skipped_tests = json["skipped_tests"].strings(),
          .check_files = json["check_files"].strings(),
          .built_in = json["built_in"].string(),
          .version = json["version"].string(),
          .build_number = number.is_null() ? std::nullopt : std::optional(number.integer()),
          .inputs = json["inputs"].string_map(),
          .packages = list_from(json["packages"], package_from),
          .publications = list_from(json["publications"], publication_from),
          .withheld = json["withheld"].string(),
          .publish_error = json["publish_error"].string(),
          .install_commands = json["install_commands"].strings(),
          .results = json["results"]};
}

bool Run::ok() const {
  return errors.empty() && std::ranges::all_of(cells, &CellResult::ok);
}

Json to_json(const Run& run) {
  return Json::Object{{"format", record_format},
                      {"plan", run.plan},
                      {"id", run.id},
                      {"stamp", format_time(run.stamp)},
                      {"finished", format_time(run.finished)},
                      {"ok", run.ok()},
                      {"cells", list_json<CellResult>(run.cells, to_json)},
                      {"pruned", list_json(run.pruned, publication_json)},
                      {"errors", run.errors}};
}

Run run_from_json(const Json& json) {
  return {.plan = json["plan"].string(),
          .id = json["id"].string(),
          .stamp = time_from(json["stamp"]),
          .finished = time_from(json["finished"]),
          .cells = list_from(json["cells"], cell_result_from_json),
          .pruned = list_from(json["pruned"], publication_from),
          .errors = json["errors"].strings()};
}

}  // namespace pkgbuild::nightly
