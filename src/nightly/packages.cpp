#include "packages.hpp"

#include "pkgbuild/channel/package.hpp"

namespace pkgbuild::nightly {

Package package_of(const build::Artifact& artifact, const fs::path& root) {
  Strings gpus;
  for (const Json& architecture : artifact.audit["architectures"].array())
    gpus.push_back(architecture["name"].string());
  return {.file = fs::relative(artifact.file, root),
          .name = artifact.name,
          .version = artifact.version,
          .build = artifact.build,
          .subdir = artifact.subdir,
          .sha256 = artifact.sha256,
          .size = artifact.size,
          .gpus = std::move(gpus)};
}

bool is_wheel(const Package& package) {
  return package.file.extension() == ".whl";
}

spec::Record record_of(const Package& package) {
  const std::string file_name = package.file.filename();
  spec::Record record = is_wheel(package) ? channel::record_of_wheel(file_name)
                                          : spec::Record{.name = package.name,
                                                         .version = package.version,
                                                         .build = package.build,
                                                         .subdir = package.subdir,
                                                         .file_name = file_name};
  record.sha256 = package.sha256;
  return record;
}

const std::vector<Destination>& destinations_for(const Package& package, const Publishing& publish) {
  return is_wheel(package) && !publish.wheels_to.empty() ? publish.wheels_to : publish.to;
}

std::vector<Destination> all_destinations(const Publishing& publish) {
  return std::array{publish.to, publish.wheels_to} | std::views::join | std::ranges::to<std::vector>();
}

}  // namespace pkgbuild::nightly
