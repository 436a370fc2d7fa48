#include "selection.hpp"

#include <algorithm>

#include "dependency.hpp"
#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/version.hpp"
#include "pkgbuild/spec/wheel_name.hpp"
#include "requirement.hpp"

namespace pkgbuild::channel {

std::string comparable_name(const spec::Record& record, std::string_view name) {
  return is_wheel(record) ? spec::normalize_project_name(name) : lower(name);
}

bool has_name(const spec::Record& record, const Strings& names) {
  const std::string own = comparable_name(record, record.name);
  return names.empty() ||
         std::ranges::any_of(names, [&](const std::string& name) { return own == comparable_name(record, name); });
}

std::weak_ordering compare_builds(const spec::Record& left, const spec::Record& right) {
  const auto order = is_wheel(left) ? spec::compare_python_versions(left.version, right.version)
                                    : spec::compare_versions(left.version, right.version);
  return order != 0 ? order : left.build_number <=> right.build_number;
}

std::string dependency_name(const spec::Record& dependent, std::string_view dependency) {
  const std::string name = spec::name_of(dependency);
  return comparable_name(dependent, name.substr(0, name.find('@')));
}

bool install_together(const spec::Record& left, const spec::Record& right) {
  if (is_wheel(left) != is_wheel(right)) return false;
  return left.subdir == right.subdir || left.subdir == "noarch" || right.subdir == "noarch";
}

bool satisfies(const spec::Record& candidate, const spec::Record& dependent, std::string_view dependency) {
  if (!install_together(candidate, dependent)) return false;
  if (comparable_name(candidate, candidate.name) != dependency_name(dependent, dependency)) return false;
  if (is_wheel(candidate)) return Requirement::parse(dependency).allows(candidate.version);
  if (dependency == fmt::format("{} {} {}", candidate.name, candidate.version, candidate.build)) return true;
  if (!dependency.contains('[')) return spec::matches(dependency, candidate);
  return spec::matches(CondaDependency::parse(dependency).unconditional(), candidate);
}

bool has_other_label(const StoredFile& file, const Strings& labels) {
  return std::ranges::any_of(file.labels, [&](const std::string& label) { return !contains(labels, label); });
}

Strings labels_missing_from(const std::vector<StoredFile>& copies, Strings labels) {
  for (const StoredFile& copy : copies) {
    std::erase_if(labels, [&](const std::string& label) { return contains(copy.labels, label); });
  }
  return labels;
}

spec::Record with_checksums(spec::Record record, const spec::Record& other) {
  record.sha256 = other.sha256;
  record.md5 = other.md5;
  record.size = other.size;
  return record;
}

bool same_bytes(const spec::Record& left, const spec::Record& right) {
  const bool by_sha256 = !left.sha256.empty() && !right.sha256.empty();
  const bool by_md5 = !left.md5.empty() && !right.md5.empty();
  return (by_sha256 || by_md5) && (!by_sha256 || left.sha256 == right.sha256) && (!by_md5 || left.md5 == right.md5);
}

}  // namespace pkgbuild::channel
