#include "pkgbuild/recipe/finalize.hpp"

#include <algorithm>

#include "front_end.hpp"
#include "meta/build_string.hpp"
#include "meta/rendered.hpp"
#include "meta/specs.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "resolver.hpp"
#include "v1/rendered.hpp"

namespace pkgbuild::recipe {
namespace {

/// Whether the recipe itself has host requirements, beside those that the target supplies.
bool declares_host(const Job& job, const Step& step) {
  return std::ranges::any_of(step.host, [&](const Requirement& requirement) {
    return !job.target || requirement.where.file != job.target->toolchain.file.native();
  });
}

/// Adds what the environments of `step` export to the package's dependencies.
void add_exports(spec::Record& record, const Job& job, const Output& output, Step step, const Solution& solution) {
  if (output.rules.python_version_independent && output.rules.noarch.empty()) {
    step.ignore_run_exports_from.emplace_back("python");
  }
  const auto& build = step.merge_build_host ? solution.host : solution.build;
  const spec::RunExports from_build = exports_of(build, names_of(step.build), step, job.format);
  Strings in_host = names_of(step.host);
  append(in_host, step.merge_build_host && !declares_host(job, step) ? names_of(step.build) : from_build.strong);
  const spec::RunExports from_host = exports_of(solution.host, in_host, step, job.format);
  if (!output.rules.noarch.empty()) return append(record.depends, from_host.noarch);
  for (const Strings* specs : {&from_build.strong, &from_host.strong, &from_host.weak}) append(record.depends, *specs);
  for (const Strings* specs :
       {&from_build.strong_constrains, &from_host.strong_constrains, &from_host.weak_constrains}) {
    append(record.constrains, *specs);
  }
}

void pin_as_built(std::string& spec, const Output& output, const Resolver& resolver) {
  for (Pin pin : output.run_as_build) {
    const spec::Record* built = pin.name == spec::name_of(spec) ? resolver.solved(pin.name) : nullptr;
    if (built == nullptr) continue;
    if (const Strings parts = words(spec); parts.size() > 2) pin.build = parts[2];
    spec = pinned_spec(pin, built->version, built->build, resolver.job.format);
  }
}

/// What a step ignores, it also ignores of the steps before it.
void add_inherited_exports(spec::Record& record, const Job& job, const Output& output,
                           std::span<const Solution* const> solutions) {
  const std::vector<const Step*> steps = shared_steps(job);
  Step heir = output.step;
  for (std::size_t index = steps.size(); index > 0 && heir.inherits_run_exports; --index) {
    Step step = *steps[index - 1];
    append(step.ignore_run_exports, heir.ignore_run_exports);
    append(step.ignore_run_exports_from, heir.ignore_run_exports_from);
    add_exports(record, job, output, step, *solutions[index - 1]);
    heir = std::move(step);
  }
}

void add_dependencies(spec::Record& record, const Output& output, const Resolver& resolver,
                      std::span<const Solution* const> shared, const Solution& own) {
  const Job& job = resolver.job;
  record.depends = resolver.resolve(output.run);
  record.constrains = resolver.resolve(output.run_constrained);
  // recipe.yaml's outputs inherit run exports; meta.yaml's do not.
  if (job.format != Format::meta_yaml) add_inherited_exports(record, job, output, shared);
  add_exports(record, job, output, output.step, own);
  for (std::string& spec : record.depends) pin_as_built(spec, output, resolver);
  record.depends = without_repeats(record.depends);
  record.constrains = without_repeats(record.constrains);
}

/// As `conda create --file` reads it.
Strings as_environment_file(std::vector<SolvedPackage> packages, const spec::Record& record) {
  packages.push_back({.record = record});
  Strings specs = exact_specs(packages);
  for (std::string& spec : specs) spec = replace_all(spec, " ", "=");
  return specs;
}

Json index_of(const spec::Record& record, const Job& job, const Output& output) {
  Json index = Json::Object{{"name", record.name},     {"version", record.version},
                            {"build", record.build},   {"build_number", record.build_number},
                            {"subdir", record.subdir}, {"depends", record.depends}};
  if (!record.constrains.empty()) index.set("constrains", record.constrains);
  if (!record.noarch.empty()) index.set("noarch", record.noarch);
  if (const Strings parts = split(record.subdir, '-'); parts.size() == 2) {
    index.set("platform", parts[0]).set("arch", value_or({{"64", "x86_64"}, {"32", "x86"}}, parts[1], parts[1]));
  } else if (job.format == Format::meta_yaml) {
    index.set("platform", nullptr).set("arch", nullptr);
  }
  for (const auto& [key, value] : output.index.object()) index.set(key, value);
  return index;
}

std::vector<Test> resolved_tests(const Output& output, const Resolver& resolver) {
  std::vector<Test> tests = output.tests;
  for (Test& test : tests) {
    for (Requirements* list : {&test.requirements, &test.build_requirements}) {
      for (const Requirement& requirement : std::exchange(*list, {})) {
        for (std::string& spec : resolver.resolve(Requirements{requirement})) {
          pin_as_built(spec, output, resolver);
          list->push_back({.spec = spec, .where = requirement.where});
        }
      }
    }
  }
  return tests;
}

}  // namespace

Metadata finalize(const Job& job, const Output& output, const Solution& shared, const Solution& own,
                  std::span<const Metadata> siblings, std::span<const Solution> before_shared) {
  if (before_shared.size() != job.before_shared.size()) throw std::invalid_argument("a step has no solution");
  const bool is_meta = job.format == Format::meta_yaml;
  std::vector<const Solution*> inherited;
  for (const Solution& solution : before_shared) inherited.push_back(&solution);
  inherited.push_back(&shared);
  Resolver resolver{
      .job = job, .step = output.step, .siblings = siblings, .environments = {own.host}, .solution = &own};
  for (const Solution* solution : inherited | std::views::reverse) {
    if (!is_meta) resolver.environments.emplace_back(solution->host);
  }
  if (!is_meta || !declares_host(job, output.step)) resolver.environments.emplace_back(own.build);

  Metadata result{.variant = output.variant, .recipe_files = output.recipe_files};
  spec::Record& record = result.record;
  record = {.name = output.name,
            .version = output.version,
            .build = output.build_string,
            .build_number = output.build_number,
            .subdir = output.subdir,
            .noarch = output.rules.python_version_independent ? "python" : output.rules.noarch,
            .track_features = output.index["track_features"].string_or("")};
  add_dependencies(record, output, resolver, inherited, own);
  if (output.pin_depends == PinDepends::strict && !own.run.empty()) record.depends = exact_specs(own.run);

  Json hashed = output.hashed;
  if (is_meta) {
    hashed = meta::with_virtual_packages(hashed, record.depends);
    record.depends = meta::simplified(record.depends);
    record.build = meta::build_string(output, hashed, record.depends, [&](std::string_view name) {
      const spec::Record* solved = resolver.solved(name);
      return solved != nullptr ? std::optional(solved->version) : std::nullopt;
    });
  }
  if (output.pin_depends != PinDepends::none) result.run_environment = as_environment_file(own.run, record);
  result.hash_input = hash_input_text(hashed);
  result.hash = hash_of(hashed);

  resolver.self = &record;
  const RunExports& exports = output.run_exports;
  result.run_exports = {.weak = resolver.resolve(exports.weak),
                        .strong = resolver.resolve(exports.strong),
                        .noarch = resolver.resolve(exports.noarch),
                        .weak_constrains = resolver.resolve(exports.weak_constrains),
                        .strong_constrains = resolver.resolve(exports.strong_constrains)};
  result.index = index_of(record, job, output);
  result.tests = resolved_tests(output, resolver);
  if (is_meta) result.recipe_files.merge(meta::rendered_files(output, own, result));
  if (job.format == Format::recipe_yaml) {
    result.recipe_files["rendered_recipe.yaml"] = v1::rendered_recipe(job, output, shared, own, result);
  }
  return result;
}

}  // namespace pkgbuild::recipe
