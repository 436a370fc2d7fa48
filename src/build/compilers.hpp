#pragma once

#include "workshop.hpp"

/// Puts share/compiler-wrapper.sh in the place of each compiler, which no build system can then go round.
namespace pkgbuild::build {

/// Changes when the wrapper does.
std::string wrapper_digest();

/// Wraps gcc, g++ and nvcc of a conda environment.
void wrap_compilers(const Place& prefix);

/// Wraps the image's nvcc or hipcc too, and tells the wrappers where the cache is.
void use_compiler_cache(Workshop& workshop, const Prefix& host, const Prefix& tools, Launch& launch);

/// Adds the hits and misses of the workshop's scripts to `result`.
void count_compiler_cache_hits(const Workshop& workshop, Result& result);

}  // namespace pkgbuild::build
