#include "naming.hpp"

#include <algorithm>

#include "../front_end.hpp"
#include "output.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/recipe/requirement_lists.hpp"
#include "pkgbuild/spec/record.hpp"
#include "requirements.hpp"

namespace pkgbuild::recipe::v1 {
namespace {

bool pins_sibling(const Requirement& requirement) {
  return requirement.pin && requirement.pin->kind == Pin::Kind::subpackage;
}

/// Such as "np2py312".
std::string language_prefix(const Output& output) {
  if (output.rules.noarch == "python") return "py";
  std::string prefix;
  for (const auto& [key, letters] : {std::pair("numpy", "np"), std::pair("python", "py"), std::pair("perl", "pl"),
                                     std::pair("lua", "lua"), std::pair("r_base", "r")}) {
    const auto value = output.hashed[key];
    if (value.is_null()) continue;
    prefix += letters + leading_parts(value.is_string() ? value.string() : value.dump(),
                                      std::string_view(key) == "perl" ? 3 : 2, "");
  }
  return prefix;
}

/// The used variant keys and the virtual packages that the output needs to run.
Json own_hash_input(const Draft& draft, const Output& output) {
  Json keys = Json::Object{};
  for (const auto& [key, text] : output.variant) {
    const auto value = draft.scope.session().variant_value(key, text);
    keys.set(key, value.is_boolean() ? Json(value.truthy()) : value.is_integer() ? Json(value.integer()) : Json(text));
  }
  if (output.subdir == "noarch") keys.set("target_platform", "noarch");
  for (const auto& requirement : output.run) {
    if (requirement.spec.starts_with("__")) keys.set(normalized_key(spec::name_of(requirement.spec)), requirement.spec);
  }
  for (const auto& key : draft.sections["build"]["variant"]["ignore_keys"].texts()) keys.erase(normalized_key(key));
  return keys;
}

std::string build_string(const Draft& draft, const Output& output) {
  static const Regex valid(R"([\w.+]+)");
  const auto hash = hash_of(output.hashed);
  const auto written = draft.sections["build"]["string"];
  auto scope = draft.scope;
  scope.set("hash", hash);
  scope.set("build_number", output.build_number);
  auto text = std::string(trim(scope.evaluate(written).text_or("")));
  if (text.empty()) {
    return default_build_string(scope.session().options.target, language_prefix(output), hash, output.build_number);
  }
  if (valid.full_match(text)) return text;
  throw InputError(written.where(), fmt::format("'{}' is no build string", text),
                   "use letters, digits, '.', '_' and '+'");
}

class Naming {
 public:
  explicit Naming(const std::vector<Draft>& drafts) : drafts_(drafts) {
    for (const auto& draft : drafts) name(draft);
    // Only now, because a run requirement may pin a sibling that comes later, or the output itself.
    for (auto& package : packages_) {
      auto lists = requirement_lists(package.output);
      for (auto& stage : package.stages) lists.insert(lists.end(), {&stage.build, &stage.host});
      for (auto* list : lists) {
        for (auto& requirement : *list) resolve(requirement, package);
      }
    }
  }

  std::vector<Package> take() && { return std::move(packages_); }

 private:
  /// Of the outputs with this name, the one whose variant is most like that of `draft`; null if there is none.
  [[nodiscard]] const Draft* sibling(const Draft& draft, const std::string& name) const {
    if (name == draft.name) return &draft;
    const Draft* best = nullptr;
    std::ptrdiff_t best_likeness = -1;
    for (const auto& other : drafts_) {
      if (other.name != name) continue;
      if (&other.scope.variant() == &draft.scope.variant()) return &other;
      const auto likeness = std::ranges::count_if(other.scope.variant(), [&](const auto& entry) {
        return value_or(draft.scope.variant(), entry.first) == entry.second;
      });
      if (likeness >= best_likeness) std::tie(best, best_likeness) = std::pair(&other, likeness);
    }
    return best;
  }

  [[nodiscard]] const Draft& pinned_sibling(const Draft& draft, const Requirement& requirement) const {
    if (const auto* found = sibling(draft, requirement.pin->name)) return *found;
    throw InputError(requirement.where,
                     fmt::format("pin_subpackage names '{}', which is no output of this recipe, or is skipped",
                                 requirement.pin->name));
  }

  void name_needed_siblings(Package& package) {
    const auto& draft = *package.draft;
    auto& output = package.output;
    for (auto* list : declared_lists(output)) {
      const bool to_build = list == &output.step.build || list == &output.step.host;
      for (const auto& requirement : *list) {
        const bool exact = pins_sibling(requirement) && requirement.pin->exact;
        if (!exact && !to_build) continue;
        const auto* other =
            exact ? &pinned_sibling(draft, requirement) : sibling(draft, spec::name_of(requirement.spec));
        if (other == nullptr || other == &draft) continue;
        const auto index = name(*other);
        package.needs.insert(index);
        if (exact) {
          output.hashed.set(normalized_key(other->name), other->version + " " + packages_[index].output.build_string);
        }
      }
    }
  }

  std::size_t name(const Draft& draft) {
    if (const auto known = indexes_.find(&draft); known != indexes_.end()) return known->second;
    const bool is_cycle = contains(path_, draft.name);
    path_.push_back(draft.name);
    if (is_cycle) throw InputError(draft.where, "these outputs need each other in a cycle: " + join(path_, " -> "));

    Package package{.draft = &draft, .output = read_output(draft), .stages = read_stages(draft)};
    auto& output = package.output;
    output.hashed = own_hash_input(draft, output);
    name_needed_siblings(package);
    output.hashed = with_target_keys(output.hashed, draft.scope.session().options);
    output.build_string = build_string(draft, output);
    path_.pop_back();

    const auto identity =
        fmt::format("{} {} {} {}", to_string(draft.where), draft.name, output.build_string, output.hashed.dump());
    const auto [entry, is_new] = identities_.try_emplace(identity, packages_.size());
    if (is_new) packages_.push_back(std::move(package));
    return indexes_[&draft] = entry->second;
  }

  void resolve(Requirement& requirement, const Package& package) const {
    if (!pins_sibling(requirement)) return;
    const auto& other = packages_[indexes_.at(&pinned_sibling(*package.draft, requirement))].output;
    requirement.spec =
        canonical_spec(pinned_spec(*requirement.pin, other.version, other.build_string, Format::recipe_yaml));
    requirement.pin.reset();
  }

  const std::vector<Draft>& drafts_;
  std::vector<Package> packages_;
  std::map<const Draft*, std::size_t> indexes_;
  std::map<std::string, std::size_t> identities_;
  /// The names of the outputs that wait for the one being named.
  Strings path_;
};

}  // namespace

std::vector<Package> name_packages(const std::vector<Draft>& drafts) {
  return Naming(drafts).take();
}

}  // namespace pkgbuild::recipe::v1
