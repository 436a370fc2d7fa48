#include <algorithm>

#include "cross.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/build/neighbours.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "resolve.hpp"
#include "workspace/cross.hpp"

namespace pkgbuild::build {
namespace {

/// Without a variant key, `compiler('cuda')` and `stdlib('c')` name packages such as cuda_linux-64, which nobody makes.
bool lacks_toolchain(const Failure& error) {
  static const Regex unnamed(R"(\s(?:c|cuda|hip)_linux-\w+ .*does not exist)");
  return unnamed.search(error.what()).has_value();
}

std::optional<fs::path> recipe_of_missing(const Failure& error, const recipe::Job& job) {
  static const Regex missing(R"(─ (\w[\w.-]*) .*does not exist)");
  for (const Regex::Match& match : missing.find_all(error.what())) {
    if (auto folder = neighbouring_recipe(job, match[1])) return folder;
  }
  return std::nullopt;
}

class Solver {
 public:
  Solver(Workspace& workspace, const recipe::Job& job) : workspace_(workspace), job_(job) {}

  /// Lets later solves use a package that is not built yet.
  void promise(const recipe::Metadata& package) {
    workspace_.offer(package.record);
    promised_exports_[package.record.stem()] = package.run_exports;
  }

  /// `locked` are the step's environments in a lock file, or null.
  recipe::Solution solve(const recipe::Step& step, const Json& locked) {
    if (!locked.is_null()) return {recall(locked["build"]), recall(locked["host"]), recall(locked["run"])};
    recipe::Solution solution{.build = solve_one("build", build_specs(job_, step, siblings_), step)};
    solution.host = solve_one("host", host_specs(job_, step, solution.build, siblings_), step);
    for (const recipe::SolvedPackage& package : solution.host) {
      if (package.record.name != "python" || !workspace_.is_cross()) continue;
      Strings specs = build_specs(job_, step, siblings_);
      append(specs, workspace::native_python(package.record));
      solution.build = solve_one("build", specs, step);
    }
    return solution;
  }

  ResolvedOutput finish(const recipe::Output& output, const BuildSpec& spec, recipe::Solution solution) {
    const auto finalize = [&] {
      return recipe::finalize(job_, output, spec.shared, solution, siblings_, spec.before_shared);
    };
    if (output.pin_depends != recipe::PinDepends::none && solution.run.empty()) {
      solution.run = solve_one("run", finalize().record.depends, {});
    }
    recipe::Metadata metadata = finalize();
    siblings_.push_back(metadata);
    promise(metadata);
    return {.solution = std::move(solution), .metadata = std::move(metadata)};
  }

 private:
  std::vector<recipe::SolvedPackage> solve_one(std::string purpose, const Strings& specs, const recipe::Step& step) {
    env::Records records;
    try {
      const auto side = purpose == "build" ? Workspace::Side::build : Workspace::Side::host;
      records = workspace_.solve(std::move(purpose), specs, side);
    } catch (const Failure& error) {
      if (!job_.target && lacks_toolchain(error)) {
        throw Failure(error.what(),
                      "the recipe asks for a compiler or stdlib that no variant file names; select a "
                      "toolchain with --cuda, --rocm or --cpu, or give the variant file with -m");
      }
      if (const auto recipe = recipe_of_missing(error, job_)) {
        throw Failure(error.what(),
                      fmt::format("{} may make it; name that recipe too, and both build in order", recipe->string()));
      }
      throw;
    }
    std::erase_if(records, [&](const spec::Record& record) {
      return step.without_pip && contains({"pip", "setuptools", "wheel"}, record.name) &&
             !std::ranges::contains(specs, record.name, spec::name_of);
    });
    return with_exports(records);
  }

  std::vector<recipe::SolvedPackage> recall(const Json& environment) {
    env::Records records;
    for (const Json& entry : environment.array()) {
      const spec::Record record = spec::record_from_json(entry);
      records.push_back(record.url.empty() ? workspace_.find_local(record) : record);
    }
    return with_exports(records);
  }

  std::vector<recipe::SolvedPackage> with_exports(const env::Records& records) {
    env::Records existing = records;
    std::erase_if(existing, [](const spec::Record& record) { return record.url.empty(); });
    const std::vector<spec::RunExports> exports = workspace_.repository().run_exports(existing);
    auto next = exports.begin();
    std::vector<recipe::SolvedPackage> packages;
    for (const spec::Record& record : records) {
      packages.emplace_back(record, record.url.empty() ? promised_exports_.at(record.stem()) : *next++);
    }
    return packages;
  }

  Workspace& workspace_;
  const recipe::Job& job_;
  std::vector<recipe::Metadata> siblings_;
  std::map<std::string, spec::RunExports> promised_exports_;
};

}  // namespace

workspace::WorkspaceRequest workspace_request(const recipe::Job& job, StringMap toolkit_parts) {
  workspace::WorkspaceRequest request{
      .target = job.target, .channels = job.channels, .toolkit_parts = std::move(toolkit_parts)};
  if (job.target_platform != "noarch") request.host_platform = job.target_platform;
  request.identity = fmt::format("{} {} {}", job.outputs.front().name, job.outputs.front().variant,
                                 job.target ? label(job.target->toolchain) : "");
  recipe::Job listed = job;
  for (const recipe::Requirements* list : installed_lists(listed)) append(request.requirements, specs_of(*list));
  for (const recipe::Output& output : job.outputs) {
    for (const char* key : {"cuda_compiler_version", "cuda_version", "cudatoolkit"}) {
      const std::string version = value_or(output.variant, key, value_or(output.step.environment, key));
      if (request.cuda_version.empty() && variant::parse_release(version)) request.cuda_version = version;
    }
  }
  return request;
}

void solve_environments(Workspace& workspace, BuildSpec& spec, const ResolveRequest& request) {
  const Json& lock = request.lock;
  const auto locked = [&](const char* list, std::size_t index) {
    return lock.is_null() ? lock : lock[list].array().at(index);
  };
  adapt_to_cross(spec.job, workspace);
  Solver solver(workspace, spec.job);
  for (const BuildSpec& earlier : request.earlier) {
    for (const ResolvedOutput& output : earlier.outputs) solver.promise(output.metadata);
  }
  for (const recipe::Step& step : spec.job.before_shared)
    spec.before_shared.push_back(solver.solve(step, locked("earlier_environments", spec.before_shared.size())));
  if (spec.job.shared) spec.shared = solver.solve(*spec.job.shared, lock["shared_environments"]);
  for (const recipe::Output& output : spec.job.outputs) {
    const Json entry = locked("outputs", spec.outputs.size());
    const Json& environments = (entry.contains("environments") ? entry : lock)["environments"];
    spec.outputs.push_back(solver.finish(output, spec, solver.solve(output.step, environments)));
  }
}

env::Records records_of(const std::vector<recipe::SolvedPackage>& packages) {
  env::Records records;
  for (const recipe::SolvedPackage& package : packages) records.push_back(package.record);
  return records;
}

}  // namespace pkgbuild::build
