#include "resolve.hpp"

#include "cross.hpp"
#include "key.hpp"
#include "lock_file.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/recipe/python_project.hpp"
#include "project_pip.hpp"
#include "recipe/python/torch_fit.hpp"
#include "recipe/steps.hpp"
#include "runner/remembered.hpp"
#include "whole_toolkit.hpp"
#include "workspace/compilers.hpp"
#include "workspace/variables.hpp"

namespace pkgbuild::build {
namespace {

const std::string& program_digest() {
  static const std::string known = [] {
    Hasher hasher;
    hasher.update(version()).update(build_id()).update(workspace::wrapper_digest());
    const fs::path share = fs::canonical(data_folder() / "share");
    for (const std::string& file : list_files(share)) {
      if (!file.contains("__pycache__/")) hasher.update(file).update(read_file(share / file));
    }
    return hasher.hex();
  }();
  return known;
}

Packing packing_for(const recipe::Job& job, const Options& options) {
  Packing packing{options.formats, options.compression_level, options.waivers, options.wheel};
  packing.auto_select = options.auto_select || options.slice;
  packing.slice = options.slice;
  const bool is_project = job.format == recipe::Format::python_project;
  if (packing.formats.empty()) packing.formats = {is_project ? archive::Format::wheel : archive::Format::tar_bz2};
  packing.wheel.index_url.clear();
  packing.wheel.extra_index_urls.clear();
  packing.wheel.find_links.clear();
  packing.wheel.pre = false;
  return packing;
}

/// A secret grants access and shapes nothing, so a new one is no reason to build again.
StringMap variable_digests(const recipe::Job& job, const Options& options) {
  StringMap digests;
  for (const recipe::Step* step : all_steps(job)) {
    for (const auto& [name, value] : workspace::passed_variables(*step, options.environment)) {
      if (!contains(step->secret_variables, name)) digests[name] = digest(value);
    }
  }
  for (const auto& [name, value] : options.variables) digests[name] += digest(value);
  return digests;
}

/// For a project's wheel, lets a Python that the image has below /opt/python take the place of conda's.
void prefer_image_python(Workspace& workspace, BuildSpec& spec) {
  if (spec.fills_prefix() || spec.image.empty() || workspace.is_cross()) return;
  recipe::Output& output = spec.job.outputs.front();
  const std::string abi = "cp" + replace_all(recipe::python::python_release(output.variant.at("python")), ".", "");
  const std::string program = fmt::format("/opt/python/{}-{}/bin/python", trim(abi, "t"), abi);
  const ScriptRun probe{.title = "looking for the image's Python", .script = {.text = "exec test -x " + program}};
  const auto ask = [&] { return std::to_string(workspace.try_run(probe).status); };
  if (runner::remembered(cache::scratch_folder(workspace.settings().cache), {spec.image_digest, program}, ask) != "0")
    return;

  output.settings.member("project").set("image_python", program);
  // What the project asks for itself stands on a line of its file, and stays.
  const auto drop = [](recipe::Requirements& list, const Strings& names) {
    std::erase_if(list, [&](const recipe::Requirement& each) {
      return each.where.line == 0 && contains(names, split(spec::name_of(each.spec), '_').front());
    });
  };
  drop(output.step.host, {"python", "pip"});
  const auto& target = spec.job.target;
  const bool nvcc_from_conda =
      target && target->toolchain.backend == variant::Backend::cuda && !target->toolchain.from_image;
  if (!nvcc_from_conda) drop(output.step.build, {"gxx", "sysroot"});
}

std::vector<const spec::Record*> solved_records(const BuildSpec& spec) {
  std::vector<const spec::Record*> records;
  const auto add = [&](const recipe::Solution& solution) {
    for (const auto* packages : {&solution.build, &solution.host}) {
      for (const recipe::SolvedPackage& package : *packages) records.push_back(&package.record);
    }
  };
  std::ranges::for_each(spec.before_shared, add);
  add(spec.shared);
  std::ranges::for_each(spec.outputs, add, &ResolvedOutput::solution);
  return records;
}

/// The later of the sources' commit and the newest solved package, so that a build against newer dependencies wins.
UnixTime natural_timestamp(const BuildSpec& spec, const source::Fetched& sources) {
  // The start of 1980-01-02: ZIP files cannot hold earlier years.
  constexpr UnixTime earliest = 315'619'200;
  UnixTime latest = std::max(earliest, sources.commit_time.value_or(0));
  for (const spec::Record* record : solved_records(spec)) latest = std::max(latest, record->timestamp / 1000);
  return latest;
}

bool builds_with(const BuildSpec& spec, const BuildSpec& earlier) {
  return std::ranges::any_of(solved_records(spec), [&](const spec::Record* record) {
    return record->url.empty() && std::ranges::contains(earlier.job.outputs, record->name, &recipe::Output::name);
  });
}

void require_fitting_torch(const BuildSpec& spec, const Strings& requirements) {
  const StringMap& variant = spec.job.outputs.front().variant;
  if (spec.is_project() && variant.contains("torch"))
    recipe::python::require_fitting_torch(variant.at("torch"), requirements);
}

}  // namespace

void preload(Services& services) {
  try {
    program_digest();
    services.repository({}, services.settings().build_platform).channel_urls();
  } catch (const std::runtime_error&) {
    // Each job will meet the same error, and report it as its own.
    return;
  }
}

BuildSpec resolve(Services& services, recipe::Job job, Log& log, const ResolveRequest& request) {
  const Options& options = services.options();
  require_compilable(job, options.build_platform);
  const std::string msvc = check_windows_compiler(job, options.msvc);
  Workspace workspace(services, workspace_request(job, request.lock["toolkit"]["parts"].string_map()), log);
  const runner::System system = workspace.runner().system();
  const source::Fetched& sources = services.sources(job, log);
  BuildSpec spec{.pkgbuild = program_digest(),
                 .platforms = workspace.platforms(),
                 .runner = std::string(workspace.runner().name()),
                 .glibc = system.glibc,
                 .image = system.image,
                 .image_digest = system.image_digest,
                 .msvc = msvc,
                 .network = job.network || options.network};
  if (workspace.supplied_toolkit()) spec.toolkit = workspace.supplied_toolkit()->parts;
  spec.variables = variable_digests(job, options);
  spec.recipe_files = services.recipe_files(job, request.source_folder);
  spec.packing = packing_for(job, options);
  spec.plan_note = request.lock["plan"];
  spec.sources = sources.parts;
  for (const auto& [index, source] : std::views::enumerate(job.sources))
    spec.sources[fmt::format("{} repository", index + 1)] = public_repository(source);
  spec.job = std::move(job);
  spec.job.sources = sources.pinned;
  if (spec.fills_prefix() && !recipe::python::also_served(spec.job.outputs.front()).empty()) {
    throw InputError({.file = spec.job.recipe_file},
                     "stable-abi makes one wheel, but a conda package serves one Python and torch",
                     "build the conda packages apart, with --set stable-abi=false");
  }
  prefer_image_python(workspace, spec);

  spec.channels = workspace.repository().channel_urls();
  add_mentioned_parts(workspace, spec);
  solve_environments(workspace, spec, request);
  for (const BuildSpec& earlier : request.earlier) {
    if (builds_with(spec, earlier)) spec.earlier_jobs.push_back(result_key(earlier).digest());
  }
  if (options.test) require_fitting_torch(spec, spec.job.outputs.front().settings["project"]["dependencies"].strings());
  resolve_pip(workspace, spec, {});
  spec.timestamp = source_date_epoch(options.environment).value_or(natural_timestamp(spec, sources));
  return spec;
}

void resolve_pip(Workspace& workspace, BuildSpec& spec, Strings backend_requirements) {
  if (!spec.is_project()) return;
  spec.backend_requirements = std::move(backend_requirements);
  require_fitting_torch(spec, pip_requirements(spec));
  spec.pip_packages = project_pip(workspace, spec).resolve(pip_requirements(spec));
}

}  // namespace pkgbuild::build
