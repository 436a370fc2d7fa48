#include "resolver.hpp"

#include <algorithm>

#include "front_end.hpp"
#include "meta/build_string.hpp"
#include "meta/specs.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "v1/requirements.hpp"

namespace pkgbuild::recipe {
namespace {

std::string normalized(const std::string& spec, Format format) {
  if (format == Format::meta_yaml) return meta::with_wildcard(spec);
  return format == Format::recipe_yaml ? v1::canonical_spec(spec) : spec;
}

bool is_listed(const Strings& list, const std::string& spec) {
  return std::ranges::any_of(
      list, [&](const std::string& item) { return item == "*" || item == spec || item == spec::name_of(spec); });
}

}  // namespace

const spec::Record* Resolver::solved(std::string_view name) const {
  for (const auto environment : environments) {
    for (const SolvedPackage& package : environment) {
      if (package.record.name == name) return &package.record;
    }
  }
  return nullptr;
}

const spec::Record* Resolver::sibling(std::string_view name) const {
  if (self != nullptr && self->name == name) return self;
  for (const Metadata& other : siblings) {
    if (other.record.name == name && agree(other.variant, step.environment)) return &other.record;
  }
  return nullptr;
}

std::string Resolver::resolve(const Requirement& requirement) const {
  const bool is_meta = job.format == Format::meta_yaml;
  if (!requirement.pin) return is_meta ? meta::with_wildcard(requirement.spec) : requirement.spec;
  const Pin& pin = *requirement.pin;
  const bool is_compatible = pin.kind == Pin::Kind::compatible;
  if (const spec::Record* record = is_compatible ? solved(pin.name) : sibling(pin.name)) {
    return pinned_spec(pin, record->version, record->build, job.format);
  }
  if (is_compatible && !is_meta && !environments.empty()) {
    throw InputError(requirement.where, fmt::format("pin_compatible: `{}` is not in the host environment", pin.name),
                     "add it to the host requirements");
  }
  // A sibling that is solved later has no final hash yet.
  for (const Output& later : job.outputs) {
    if (!is_compatible && later.name == pin.name && agree(later.variant, step.environment)) {
      return pinned_spec(pin, later.version, meta::any_hash(later), job.format);
    }
  }
  return requirement.spec;
}

Strings Resolver::resolve(const Requirements& requirements) const {
  Strings specs;
  for (const Requirement& requirement : requirements) {
    if (!requirement.pin || requirement.pin->kind != Pin::Kind::environment) {
      specs.push_back(resolve(requirement));
    } else if (solution == nullptr) {
      throw InputError(requirement.where, "resolved_packages() cannot stand among the build or host requirements");
    } else {
      append(specs,
             exact_specs(requirement.pin->name == "host" || step.merge_build_host ? solution->host : solution->build));
    }
  }
  return specs;
}

Strings Resolver::resolve_to_install(const Requirements& requirements) const {
  Strings specs = resolve(requirements);
  for (std::string& spec : specs) {
    if (const spec::Record* made = sibling(spec)) {
      spec = pinned_spec({.name = spec, .exact = true}, made->version, made->build, job.format);
    }
  }
  return specs;
}

spec::RunExports exports_of(std::span<const SolvedPackage> environment, const Strings& asked, const Step& step,
                            Format format) {
  using Exports = spec::RunExports;
  Exports exports;
  for (const std::string& name :
       without_repeats(asked | std::views::transform(spec::name_of) | std::ranges::to<Strings>())) {
    const auto package =
        std::ranges::find(environment, name, [](const SolvedPackage& each) { return each.record.name; });
    if (package == environment.end() || is_listed(step.ignore_run_exports_from, name)) continue;
    for (const auto kind :
         {&Exports::weak, &Exports::strong, &Exports::noarch, &Exports::weak_constrains, &Exports::strong_constrains}) {
      for (const std::string& spec : package->run_exports.*kind) {
        if (!is_listed(step.ignore_run_exports, spec)) (exports.*kind).push_back(normalized(spec, format));
      }
    }
  }
  return exports;
}

Strings without_repeats(const Strings& items) {
  Strings result;
  for (const std::string& item : items) {
    if (!contains(result, item)) result.push_back(item);
  }
  return result;
}

Strings exact_specs(std::span<const SolvedPackage> environment) {
  Strings specs;
  for (const auto& [record, exports] : environment) {
    specs.push_back(join({record.name, record.version, record.build}, " "));
  }
  std::ranges::sort(specs);
  return specs;
}

Strings build_specs(const Job& job, const Step& step, std::span<const Metadata> siblings) {
  if (step.merge_build_host) return {};
  return without_repeats(Resolver{.job = job, .step = step, .siblings = siblings}.resolve_to_install(step.build));
}

Strings host_specs(const Job& job, const Step& step, std::span<const SolvedPackage> build,
                   std::span<const Metadata> siblings) {
  const Resolver resolver{.job = job, .step = step, .siblings = siblings};
  Strings specs = resolver.resolve_to_install(step.host);
  append(specs, step.merge_build_host ? resolver.resolve_to_install(step.build)
                                      : exports_of(build, names_of(step.build), step, job.format).strong);
  return without_repeats(specs);
}

}  // namespace pkgbuild::recipe
