#include "pkgbuild/build/neighbours.hpp"

#include <algorithm>

#include "cross.hpp"
#include "recipe/steps.hpp"
#include "resolve.hpp"

namespace pkgbuild::build {
namespace {

Strings specs_to_build_with(const recipe::Job& job) {
  Strings specs;
  for (const recipe::Step* step : all_steps(job)) {
    append(specs, specs_of(step->build));
    append(specs, specs_of(step->host));
  }
  return specs;
}

bool plan_makes(const plan::Plan& plan, const std::string& match_spec) {
  return std::ranges::any_of(plan, [&](const plan::Node& node) {
    return std::ranges::any_of(node.job.outputs, [&](const recipe::Output& output) {
      return spec::matches(match_spec, {.name = output.name, .version = output.version, .build = output.build_string});
    });
  });
}

bool channels_supply(const recipe::Job& job, const std::string& match_spec, const Options& options,
                     Reporter& reporter) {
  Services services(options, reporter);
  Log log(reporter);
  workspace::WorkspaceRequest request = workspace_request(job);
  request.needs_toolkit = false;
  Workspace workspace(services, request, log);
  try {
    workspace.solve("host", {match_spec});
    return true;
  } catch (const net::TransientError&) {
    throw;
  } catch (const Failure&) {
    return false;
  }
}

}  // namespace

std::optional<fs::path> neighbouring_recipe(const recipe::Job& job, const std::string& name) {
  const fs::path own = job.recipe_file.parent_path();
  for (const fs::path& around : {own.parent_path(), own.parent_path().parent_path()}) {
    for (const char* suffix : {"", "/recipe", "-feedstock", "-feedstock/recipe"}) {
      fs::path folder = around / (name + suffix);
      std::error_code unreadable;
      if (folder == own) continue;
      if (fs::exists(folder / "meta.yaml", unreadable) || fs::exists(folder / "recipe.yaml", unreadable)) return folder;
    }
  }
  return std::nullopt;
}

plan::Plan with_neighbours(plan::Plan plan, const std::function<plan::Plan(const fs::path&)>& render,
                           const Options& options, Reporter& reporter) {
  const std::size_t named = plan.size();
  Strings settled;
  for (std::size_t index = 0; index < plan.size(); ++index) {
    if (plan[index].job.format != recipe::Format::meta_yaml) continue;
    require_compilable(plan[index].job, options.build_platform);
    for (const std::string& wanted : specs_to_build_with(plan[index].job)) {
      const auto folder = neighbouring_recipe(plan[index].job, spec::name_of(wanted));
      if (!folder || contains(settled, wanted) || plan_makes(plan, spec::name_of(wanted))) continue;
      settled.push_back(wanted);
      if (channels_supply(plan[index].job, wanted, options, reporter)) continue;
      plan::Plan more = render(*folder);
      if (!plan_makes(more, wanted)) continue;
      reporter.info(fmt::format("No channel has {}, so {} builds first", wanted, shown_path(*folder)));
      std::ranges::move(more, std::back_inserter(plan));
    }
  }
  if (plan.size() == named) return plan;
  std::vector<recipe::Job> jobs;
  for (plan::Node& node : plan) jobs.push_back(std::move(node.job));
  return plan::order(std::move(jobs));
}

}  // namespace pkgbuild::build
