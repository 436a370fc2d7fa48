#pragma once

#include "catalog.hpp"
#include "inventory.hpp"

/// Which GPUs and drivers load which code.
namespace pkgbuild::audit {

struct Machine {
  /// sm_90, gfx90a or gfx90a:xnack+.
  std::string gpu;
  /// The CUDA release that the driver supports. Without one, any driver is at hand.
  std::optional<variant::Release> driver;
};

/// Whether code for the architecture `code` runs on `gpu`, given a driver that is new enough.
bool runs_on(std::string_view code, std::string_view gpu, const Catalog& catalog);

/// How many of the binaries' containers load on the machine, and for each file with one that does not, why.
Prediction predict(const std::vector<Binary>& binaries, const Machine& machine, const Catalog& catalog);

}  // namespace pkgbuild::audit
