#pragma once

#include "log.hpp"
#include "services.hpp"

namespace pkgbuild::build {

/// Takes one job from its sources to tested packages in the output folder. `result` is filled in as it goes, so that it
/// tells how far a job came that threw.
void run_job(Services& services, const recipe::Job& job, Log& log, Result& result);

}  // namespace pkgbuild::build
