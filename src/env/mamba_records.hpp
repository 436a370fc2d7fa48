#pragma once

#include <mamba/specs/package_info.hpp>

#include "pkgbuild/env/repository.hpp"

namespace pkgbuild::env {

mamba::specs::PackageInfo to_package(const spec::Record& record);
std::vector<mamba::specs::PackageInfo> to_packages(const Records& records);

/// Its URL loses any credentials.
spec::Record to_record(const mamba::specs::PackageInfo& package);

}  // namespace pkgbuild::env
