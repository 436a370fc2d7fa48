#include "destinations.hpp"

#include <set>

#include "../finish/ledger.hpp"
#include "../packages.hpp"
#include "channel/declaration.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/nightly/versions.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"

namespace pkgbuild::nightly {
namespace {

std::vector<std::pair<std::string, std::string>> places_of(const Publishing& publish) {
  std::vector<std::pair<std::string, std::string>> places;
  for (const Destination& destination : all_destinations(publish)) places.emplace_back(destination.name, publish.label);
  return places;
}

/// Only an output that is built with Python can give a wheel.
void add_outputs(published::Wanted& wanted, const Cell& cell, const recipe::Job& job) {
  const bool is_project = job.format == recipe::Format::python_project;
  std::vector<archive::Format> formats = cell.settings.formats;
  if (formats.empty()) formats = {is_project ? archive::Format::wheel : archive::Format::tar_bz2};
  for (const recipe::Output& output : job.outputs) {
    const std::string variant = channel::declared_variant(output.hashed);
    wanted.note.variants += variant;
    for (const archive::Format format : formats) {
      if (format != archive::Format::wheel) {
        wanted.conda_packages.push_back({.name = package_name(cell.flavour, output.name),
                                         .extension = std::string(archive::extension(format)),
                                         .subdir = is_project ? "" : output.subdir,
                                         .variant = is_project ? "" : variant});
      } else if (is_project || contains(recipe::names_of(output.step.host), "python")) {
        ++wanted.wheels;
      }
    }
  }
}

}  // namespace

std::string line_of(const Cell& cell) {
  return cell.recipe.name + "/" + cell.flavour.name;
}

std::string planned_digest(StringMap inputs) {
  inputs.erase("GPU");
  return published::short_digest(Json(inputs).dump());
}

void DestinationSurvey::read(const std::vector<std::shared_ptr<Rendered>>& rendered) {
  std::map<std::string, std::set<std::string>> names;
  for (const auto& [cell, recipe] : std::views::zip(workspace_.plan.cells, rendered)) {
    for (const Place& place : places_of(cell.settings.publish)) {
      for (const recipe::Job& job : recipe->jobs) {
        for (const recipe::Output& output : job.outputs)
          names[place.first].insert(package_name(cell.flavour, output.name));
      }
    }
  }
  Ledger ledger(workspace_.store);
  for (const Destination& destination : workspace_.plan.destinations) {
    const auto wanted = std::ranges::to<Strings>(names[destination.name]);
    if (wanted.empty()) continue;
    try {
      for (const auto& file : ledger.declarations.list(*workspace_.open(destination), wanted, wanted).files) {
        for (const std::string& label : file.labels)
          files_[{destination.name, label}].push_back({.destination = redact(destination.name), .stored = file});
      }
    } catch (const std::runtime_error& error) {
      problems_[destination.name] = error.what();
    }
  }
}

std::map<std::string, Strings> DestinationSurvey::nightly_versions() const {
  std::map<std::string, Strings> versions;
  for (const published::File& file : files_ | std::views::values | std::views::join) {
    const std::string& version = file.stored.record.version;
    const published::Note note = published::note_of(file.stored);
    if (note.plan != workspace_.plan.name || contains(versions[note.line], version)) continue;
    if (is_nightly_version(version)) versions[note.line].push_back(version);
  }
  return versions;
}

const published::Holdings& DestinationSurvey::files_for(const Publishing& publish) {
  const auto [joined, is_new] = joined_.try_emplace(places_of(publish));
  for (const Place& place : is_new ? joined->first : std::vector<Place>()) {
    for (const published::File& file : files_[place]) joined->second.add(file);
    if (const auto problem = problems_.extract(place.first)) {
      workspace_.reporter.warning(
          {}, redact(fmt::format("cannot see what {} has, so only this machine's records count: {}", place.first,
                                 problem.mapped())));
    }
  }
  return joined->second;
}

void DestinationSurvey::describe(const Cell& cell, const std::vector<recipe::Job>& jobs, PlannedCell& planned) {
  if (places_of(cell.settings.publish).empty()) return;
  published::Wanted wanted;
  wanted.note = {.plan = workspace_.plan.name, .cell = cell.id, .line = line_of(cell), .commit = planned.commit};
  wanted.note.planned = planned_digest(planned.inputs);
  wanted.is_nightly = cell.flavour.version == Flavour::Version::nightly;
  for (const recipe::Job& job : jobs) add_outputs(wanted, cell, job);
  wanted.note.variants = published::short_digest(wanted.note.variants);
  planned.note = to_json(wanted.note);
  if (!planned.withheld.empty()) return;
  if (const auto build = last_build(files_for(cell.settings.publish), wanted)) planned.published = to_json(*build);
}

}  // namespace pkgbuild::nightly
