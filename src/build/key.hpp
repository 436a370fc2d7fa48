#pragma once

#include "pkgbuild/cache/key.hpp"
#include "spec.hpp"

/// Views of a BuildSpec that say whether work can be spared. They read nothing but their arguments.
namespace pkgbuild::build {

cache::Key result_key(const BuildSpec& spec);

/// The same for all of a cell's jobs on any night: without a nightly version's stamp, or anything that follows from it.
/// With `commit`, which may be empty, also without the files and history of the first source, for a caller who judges
/// those by other means.
cache::Key unstamped_key(std::span<const BuildSpec> specs, const std::optional<std::string>& commit);

/// What tests get. A test may skip itself where a GPU was asked for and there is none.
enum class Gpu { not_asked_for, absent, present };
/// `result` is the digest of the build's key.
cache::Key verdict_key(const std::string& result, const std::vector<Artifact>& artifacts, Gpu gpu);

}  // namespace pkgbuild::build
