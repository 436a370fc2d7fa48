#pragma once

#include <future>

#include "pkgbuild/audit/report.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::audit {

/// A library's name without its version or the hash that a wheel's repair adds: "libcudart" for
/// "libcudart-d0da41ae.so.11.0" and "libcudart.d0da41ae.so.11.0".
std::string library_stem(std::string_view file_name);

bool matches_any(const Strings& patterns, std::string_view text);

/// What the configs and share/audit know about GPUs, drivers and libraries.
class Catalog {
 public:
  explicit Catalog(std::vector<variant::Toolchain> toolchains);
  /// Reads the configs only if a question needs them, which none about a package without binaries does.
  explicit Catalog(std::function<std::vector<variant::Toolchain>()> list_toolchains);

  [[nodiscard]] Strings gpu_architectures() const;
  [[nodiscard]] Strings gpu_names(std::string_view architecture) const;
  /// The architecture that the user means by "H100", "9.0" or "sm_90". Throws InputError.
  [[nodiscard]] std::string find_gpu(std::string_view name) const;
  /// Whether an AMD target such as gfx11-generic serves `processor`.
  [[nodiscard]] bool generic_target_serves(std::string_view target, std::string_view processor) const;

  /// The CUDA release of the first driver that knew the GPU; 0.0 if that does not matter or is not known.
  [[nodiscard]] variant::Release first_driver(std::string_view gpu) const;
  /// The number in the name of a release's libcudart or libamdhip64. ROCm 10 has HIP 7.
  [[nodiscard]] int runtime_major(variant::Backend backend, const variant::Release& release) const;
  [[nodiscard]] DriverFloor driver_floor(const variant::Release& cuda) const;
  /// The CUDA release that a driver supports, from "13.0" or "580.65.06". Throws InputError.
  [[nodiscard]] variant::Release find_driver(std::string_view version) const;

  /// `group` is a key of libraries.yaml.
  [[nodiscard]] bool library_is_in(std::string_view group, std::string_view library) const;
  /// Whether it is one of the libraries of CUDA or ROCm.
  [[nodiscard]] bool is_vendor_library(std::string_view library) const;
  [[nodiscard]] bool is_platform_package(std::string_view package) const;
  /// Whether `package` brings `library`; nothing if the catalog cannot tell.
  [[nodiscard]] std::optional<bool> package_provides(std::string_view package, std::string_view library) const;
  /// Whether a library that is not at hand could have the symbol.
  [[nodiscard]] bool may_define(std::string_view library, std::string_view symbol) const;
  /// What the configs of `backend`, or all configs, leave to the user's system.
  [[nodiscard]] Strings system_libraries(std::optional<variant::Backend> backend) const;

 private:
  /// The driver that came with each CUDA release.
  [[nodiscard]] std::map<variant::Release, std::string> drivers() const;

  std::shared_future<std::vector<variant::Toolchain>> toolchains_;
};

}  // namespace pkgbuild::audit
