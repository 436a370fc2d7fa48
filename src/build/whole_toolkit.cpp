#include "whole_toolkit.hpp"

#include "base/reflect.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "recipe/python/toolkit_requirements.hpp"
#include "source/snapshot.hpp"
#include "toolkit/components.hpp"
#include "variant/toolkit_parts.hpp"

namespace pkgbuild::build {
namespace {

using recipe::python::has_conda_nvcc;
using recipe::python::require_part;

/// The component that has the package, where pkgbuild puts the toolkit together.
std::optional<std::string> component_for(const Workspace& workspace, const std::string& package) {
  if (!workspace.supplied_toolkit()) return std::nullopt;
  return toolkit::component_of(workspace.target().value().toolchain, package);
}

/// Whether `step` succeeds. A part that cannot be had is left out, since the build may well do without.
bool succeeds(Workspace& workspace, const std::function<void()>& step) {
  try {
    step();
    return true;
  } catch (const net::TransientError&) {
    throw;
  } catch (const Failure& error) {
    workspace.log().detail(error.what());
    return false;
  }
}

bool channels_have(Workspace& workspace, const std::string& package) {
  Strings specs = {package};
  if (const auto& target = workspace.target(); target && target->toolchain.backend == variant::Backend::cuda)
    specs.push_back(fmt::format("cuda-version {}.*", target->toolchain.version));
  const auto side = variant::package_has_headers(package) ? Workspace::Side::host : Workspace::Side::build;
  return succeeds(workspace, [&] { workspace.solve("build", specs, side); });
}

/// The first of the part's packages that can be had for the job's CUDA, unless the build has one already.
std::optional<std::string> package_to_add(Workspace& workspace, const BuildSpec& spec,
                                          const variant::ToolkitPart& part) {
  const auto& target = workspace.target();
  const bool is_cuda = target && target->toolchain.backend == variant::Backend::cuda;
  if (part.is_library && (!is_cuda || (target->toolchain.from_image && !part.is_separate))) return std::nullopt;
  for (const std::string& package : part.packages) {
    if (contains(spec.late_packages, package) || contains(names_of(spec.job.outputs.front().step.build), package))
      break;
    if (component_for(workspace, package) || channels_have(workspace, package)) return package;
  }
  return std::nullopt;
}

void require_parts(Workspace& workspace, BuildSpec& spec, const Strings& packages) {
  Strings components;
  for (const std::string& package : packages) {
    if (const auto component = component_for(workspace, package)) components.push_back(*component);
  }
  if (!components.empty() && succeeds(workspace, [&] { workspace.supply_components(components); })) {
    spec.job.target = workspace.target();
    spec.toolkit = workspace.supplied_toolkit().value().parts;
  }
  for (const std::string& package : packages) {
    // A component's package is there only to give a conda package its dependency.
    if (!component_for(workspace, package) || (spec.fills_prefix() && channels_have(workspace, package)))
      require_part(spec.job.outputs.front().step, package, has_conda_nvcc(spec.job) && !workspace.supplied_toolkit());
  }
}

}  // namespace

void add_mentioned_parts(Workspace& workspace, BuildSpec& spec) {
  if (!spec.is_project() || !(has_conda_nvcc(spec.job) || workspace.supplied_toolkit())) return;
  const recipe::Output& output = spec.job.outputs.front();
  const auto mentions =
      output.variant.contains("torch") ? variant::Mentions::in_build_files : variant::Mentions::also_in_sources;
  cache::Key key("toolkit parts 1");
  key.add("pkgbuild", spec.pkgbuild).add("source", spec.sources).add("mentions", encode(mentions).dump());
  const cache::Entry entry =
      cache::Store(workspace.settings().cache, "toolkit-parts").obtain(key, [&](const fs::path& data) {
        const fs::path folder = readable_folder(spec.job.sources.front(), workspace.settings().fetch, workspace.log());
        write_file(data / "parts.json", encode(parts_mentioned(folder, mentions)).dump());
      });
  Strings packages;
  for (const auto& part : decode<std::vector<variant::ToolkitPart>>(Json::load(entry.folder / "parts.json"))) {
    if (const auto package = package_to_add(workspace, spec, part)) packages.push_back(*package);
  }
  require_parts(workspace, spec, packages);
}

bool add_missing_parts(Workspace& workspace, BuildSpec& spec) {
  if (!spec.is_project()) return false;
  Strings packages;
  for (const variant::ToolkitPart& part : variant::parts_missing(workspace.log().lines_that_matter())) {
    if (const auto package = package_to_add(workspace, spec, part)) {
      workspace.log().info(fmt::format("  the build also needs {}, and runs again with it", *package));
      packages.push_back(*package);
    }
  }
  add_late_packages(workspace, spec, packages);
  return !packages.empty();
}

void add_late_packages(Workspace& workspace, BuildSpec& spec, Strings packages) {
  std::erase_if(packages, [&](const std::string& each) { return contains(spec.late_packages, each); });
  if (packages.empty()) return;
  append(spec.late_packages, packages);
  require_parts(workspace, spec, packages);
  spec.outputs.clear();
  solve_environments(workspace, spec, {});
}

}  // namespace pkgbuild::build
