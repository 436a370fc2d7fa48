#include "mamba_records.hpp"

#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::env {

using mamba::specs::NoArchType;
using mamba::specs::PackageInfo;

PackageInfo to_package(const spec::Record& record) {
  PackageInfo package(record.name, record.version, record.build, record.build_number);
  package.platform = record.subdir;
  package.filename = record.file_name.empty() ? record.stem() + ".conda" : record.file_name;
  package.package_url = record.url;
  package.channel = record.url.substr(0, record.url.rfind("/" + record.subdir + "/"));
  package.sha256 = record.sha256;
  package.md5 = record.md5;
  package.size = record.size;
  package.timestamp = record.timestamp / 1000;
  package.dependencies = record.depends;
  package.constrains = record.constrains;
  package.track_features = words(record.track_features, ", ");
  package.python_site_packages_path = record.site_packages;
  if (!record.noarch.empty()) package.noarch = record.noarch == "python" ? NoArchType::Python : NoArchType::Generic;
  return package;
}

std::vector<PackageInfo> to_packages(const Records& records) {
  std::vector<PackageInfo> packages;
  for (const spec::Record& record : records) packages.push_back(to_package(record));
  return packages;
}

spec::Record to_record(const PackageInfo& package) {
  constexpr std::size_t year_9999 = 253'402'300'799;
  spec::Record record{
      .name = package.name,
      .version = package.version,
      .build = package.build_string,
      .build_number = static_cast<std::int64_t>(package.build_number),
      .subdir = package.platform,
      .depends = package.dependencies,
      .constrains = package.constrains,
      .track_features = join(package.track_features, " "),
      .site_packages = package.python_site_packages_path,
      .timestamp = static_cast<std::int64_t>(package.timestamp * (package.timestamp > year_9999 ? 1 : 1000)),
      .file_name = package.filename,
      .url = redact(package.package_url),
      .sha256 = package.sha256,
      .md5 = package.md5,
      .size = package.size};
  if (package.noarch != NoArchType::No) record.noarch = package.noarch == NoArchType::Python ? "python" : "generic";
  return record;
}

}  // namespace pkgbuild::env
