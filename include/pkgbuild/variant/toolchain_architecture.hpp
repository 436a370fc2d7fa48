#pragma once

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/text.hpp"

namespace pkgbuild::variant {

/// An NVIDIA target such as sm_90a or compute_90.
struct CudaArchitecture {
  /// PTX, which the driver compiles, as opposed to a cubin.
  bool ptx = false;
  /// The compute capability without its dot: 90, 120.
  int number = 0;
  /// "a" for this GPU only, "f" for its family, or empty.
  std::string suffix;

  auto operator<=>(const CudaArchitecture&) const = default;
};
/// Nothing unless `name` is of the form sm_90a or compute_90.
std::optional<CudaArchitecture> cuda_architecture(std::string_view name);
std::string to_string(const CudaArchitecture& architecture);

bool is_amd_architecture(std::string_view name);
/// "gfx90a" for "gfx90a:xnack+".
std::string_view amd_processor(std::string_view name);

/// Reads a list as PyTorch ("8.0;9.0+PTX"), CMake ("80-real;90-virtual") or the compilers ("sm_80,gfx90a") write it.
/// The result is sorted, and in the compilers' form. Throws InputError at `where`.
Strings parse_architectures(std::string_view list, const Location& where = {});

/// Cubins, then PTX, then AMD's, each by number, and without repeats.
void sort_architectures(Strings& names);

}  // namespace pkgbuild::variant
