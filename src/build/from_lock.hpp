#pragma once

#include "pkgbuild/build/rebuild.hpp"

/// Turns a package's lock back into what a build takes.
namespace pkgbuild::build {

Options options_from_lock(const Json& lock, archive::Format format, Options options);

/// The job of the recipe that has the lock's outputs, with its git sources at the locked commits.
recipe::Job job_from_lock(const Json& lock, const RebuildRequest& request, const Options& options, Reporter& reporter);

}  // namespace pkgbuild::build
