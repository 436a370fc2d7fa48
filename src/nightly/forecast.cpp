#include "pkgbuild/nightly/forecast.hpp"

#include "last_build.hpp"
#include "packages.hpp"
#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::nightly {
namespace {

/// `actions` are those of the cells before it.
std::pair<std::string, std::string> action_and_reason(const Store& store, const Start& start, const LastBuild& last,
                                                      const PlannedCell& planned, const StringMap& actions) {
  if (!planned.error.empty()) return {"fail", planned.error};
  if (!planned.skipped.empty()) return {"skip", planned.skipped};
  if (const auto result = store.result(start.id, planned.id)) {
    return {"done", fmt::format("{} in the run {}, which resumes", to_string(result->status), start.id)};
  }
  std::string reason = last.reason_to_build(planned.inputs, start.rebuild);
  for (const std::string& need : planned.needs) {
    if (actions.at(need) == "fail") return {"block", fmt::format("it needs {}", need)};
    if (actions.at(need) == "build" && reason.empty()) reason = fmt::format("it needs {}, which is built", need);
  }
  if (reason.empty()) return {"keep", "unchanged, unless its dependencies or other recipe files are newer"};
  return {"build", reason};
}

}  // namespace

Json to_json(const Forecast& forecast) {
  const Cell& cell = *forecast.cell;
  return Json::Object{{"id", cell.id},
                      {"recipe", cell.recipe.name},
                      {"flavour", cell.flavour.name},
                      {"axes", cell.axes},
                      {"names", forecast.planned.names},
                      {"version", forecast.version},
                      {"commit", forecast.planned.commit},
                      {"needs", forecast.planned.needs},
                      {"action", forecast.action},
                      {"reason", forecast.reason},
                      {"destinations", forecast.destinations},
                      {"withheld", forecast.planned.withheld}};
}

std::vector<Forecast> forecast(const Workspace& workspace, const Request& request) {
  std::optional<Start> start = run_to_resume(workspace, request);
  if (!start) start = survey(workspace, request);
  std::vector<Forecast> forecasts;
  StringMap actions;
  for (const PlannedCell& planned : start->cells) {
    Forecast& next = forecasts.emplace_back(Forecast{.cell = &workspace.plan.cell(planned.id), .planned = planned});
    const LastBuild last(workspace, planned);
    std::tie(next.action, next.reason) = action_and_reason(workspace.store, *start, last, planned, actions);
    actions[planned.id] = next.action;
    next.version = planned.version;
    if (next.action == "keep") {
      const bool is_published = last.is_published_with(planned.inputs);
      next.version =
          (is_published ? as_result(workspace, planned, last.published.value()) : last.recorded.value()).version;
    }
    if (!planned.withheld.empty() || !contains({"build", "keep", "done"}, next.action)) continue;
    for (const Destination& each : all_destinations(next.cell->settings.publish))
      next.destinations.push_back(redact(each.name));
  }
  return forecasts;
}

}  // namespace pkgbuild::nightly
