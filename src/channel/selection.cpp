#include "selection.hpp"

#include <algorithm>

#include "pkgbuild/spec/pep440.hpp"
#include "pkgbuild/spec/version.hpp"
#include "pkgbuild/spec/wheel_name.hpp"

namespace pkgbuild::channel {

bool has_name(const spec::Record& record, const Strings& names) {
  return names.empty() || std::ranges::any_of(names, [&](const std::string& name) {
           return record.name == (is_wheel(record) ? spec::normalize_project_name(name) : lower(name));
         });
}

std::weak_ordering compare_builds(const spec::Record& left, const spec::Record& right) {
  const auto order = is_wheel(left) ? spec::compare_python_versions(left.version, right.version)
                                    : spec::compare_versions(left.version, right.version);
  return order != 0 ? order : left.build_number <=> right.build_number;
}

std::string dependency_name(const spec::Record& dependent, std::string_view dependency) {
  const std::string name = spec::name_of(dependency);
  return is_wheel(dependent) ? spec::normalize_project_name(name.substr(0, name.find('@'))) : name;
}

spec::Record with_checksums(spec::Record record, const spec::Record& other) {
  record.sha256 = other.sha256;
  record.md5 = other.md5;
  record.size = other.size;
  return record;
}

bool same_bytes(const spec::Record& left, const spec::Record& right) {
  if (!left.sha256.empty() && !right.sha256.empty()) return left.sha256 == right.sha256;
  return !left.md5.empty() && left.md5 == right.md5;
}

}  // namespace pkgbuild::channel
