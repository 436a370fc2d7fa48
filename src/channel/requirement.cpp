#include "requirement.hpp"

#include <algorithm>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/wheel_name.hpp"

namespace pkgbuild::channel {
namespace {

bool release_starts_with(std::string_view version, const Strings& prefix) {
  Strings release = spec::parse_python_version(version).release;
  release.resize(prefix.size(), "0");
  return release == prefix;
}

bool equals(std::string_view version, std::string_view wanted) {
  if (wanted.ends_with(".*")) {
    return release_starts_with(version, spec::parse_python_version(wanted.substr(0, wanted.size() - 2)).release);
  }
  const std::string compared = wanted.contains('+') ? std::string(version) : spec::public_version(version);
  return spec::compare_python_versions(compared, wanted) == 0;
}

bool holds(std::string_view version, std::string_view operation, std::string_view wanted) {
  if (operation == "===") return lower(version) == lower(wanted);
  if (operation == "==") return equals(version, wanted);
  if (operation == "!=") return !equals(version, wanted);
  if (wanted.ends_with(".*")) wanted.remove_suffix(2);
  const auto order = spec::compare_python_versions(spec::public_version(version), wanted);
  if (operation == "~=") {
    Strings prefix = spec::parse_python_version(wanted).release;
    prefix.pop_back();
    return order >= 0 && release_starts_with(version, prefix);
  }
  if (order == 0) return operation.ends_with('=');
  return operation.starts_with('<') == (order < 0);
}

}  // namespace

Requirement Requirement::parse(std::string_view text) {
  static const Regex form(R"((?s)\s*([\w.-]+)\s*(?:\[[^\]]*\])?\s*(?:@\s*\S+|\(?([^;()]*)\)?)\s*(?:;\s*(.*))?)");
  static const Regex clause_form(R"(\s*(===|[=!~<>]=|[<>])\s*(\S+)\s*)");
  const auto malformed = [&] { return InputError(fmt::format("'{}' is not a Python requirement", text)); };
  const auto match = form.full_match(text);
  if (!match) throw malformed();
  Requirement requirement{.name = spec::normalize_project_name((*match)[1]), .marker = (*match)[3]};
  for (const std::string& clause : words(trim((*match)[2]), ",")) {
    const auto parts = clause_form.full_match(clause);
    if (!parts) throw malformed();
    requirement.clauses.emplace_back((*parts)[1], (*parts)[2]);
  }
  return requirement;
}

bool Requirement::allows(std::string_view version) const {
  return std::ranges::all_of(clauses, [&](const auto& clause) { return holds(version, clause.first, clause.second); });
}

}  // namespace pkgbuild::channel
