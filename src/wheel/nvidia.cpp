#include "nvidia.hpp"

#include "patterns.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/yaml/node.hpp"

namespace pkgbuild::wheel {
namespace {

constexpr std::int64_t first_cuda_with_wheels = 11;
constexpr std::int64_t first_cuda_with_one_folder = 13;

std::optional<yaml::Node> find_row(std::string_view library) {
  static const yaml::Node table = yaml::load(data_folder() / "share/wheel/nvidia.yaml");
  for (const yaml::Node& row : table.items()) {
    if (matches_any(row["libraries"].texts(), library)) return row;
  }
  return std::nullopt;
}

/// The numbers of "libcublas.so.12.6.4.1".
Strings file_version(std::string_view name) {
  const std::size_t suffix = name.find(".so.");
  return suffix == std::string_view::npos ? Strings() : split(name.substr(suffix + 4), '.');
}

/// ">=12.6,<13" from the numbers of a release.
std::string version_range(Strings numbers, bool major_only) {
  const auto major = numbers.empty() ? std::nullopt : parse_integer(numbers.front());
  // A SONAME that ends in .0 says nothing of the release.
  if (!major || *major == 0) return "";
  if (major_only || numbers.size() > 2) numbers.resize(major_only ? 1 : 2);
  return fmt::format(">={},<{}", fmt::join(numbers, "."), *major + 1);
}

}  // namespace

bool is_driver_library(std::string_view name) {
  static const Strings patterns = {"libcuda.so*",    "libnvidia-*",         "libnvcuvid.so*",
                                   "libnvoptix.so*", "libcudadebugger.so*", "lib*_nvidia.so*"};
  return matches_any(patterns, name);
}

bool is_cuda_library(std::string_view name) {
  return find_row(name).has_value();
}

std::string cuda_version_of(const Strings& libraries) {
  static const Regex numbered_like_cuda(R"(lib(cudart|cublas|cublasLt|nvrtc|nvJitLink|cupti|nvjpeg)\.so\.(\d+).*)");
  for (const std::string& library : libraries) {
    if (const auto match = numbered_like_cuda.full_match(library)) return (*match)[2];
  }
  return "";
}

std::optional<NvidiaWheel> nvidia_wheel(const std::string& library, const RepairOptions& options, bool with_torch) {
  const auto row = find_row(library);
  if (!row) return std::nullopt;
  const Strings cuda = split(options.cuda_version, '.');
  const auto major = cuda.empty() ? std::nullopt : parse_integer(cuda.front());
  if (!major) {
    throw InputError(fmt::format("cannot tell for which CUDA version {} is", library),
                     "name it with --cuda, or choose --cuda-runtime bundle or system");
  }
  if (*major < (*row)["since"].integer_or(first_cuda_with_wheels)) return std::nullopt;

  Strings release = cuda;
  if (!(*row)["toolkit_version"].boolean_or(false)) {
    const auto file = options.search.find(library);
    release = file_version(file ? fs::canonical(*file).filename().string() : library);
  }
  const std::string range = version_range(release, with_torch);
  const std::string project = (*row)["project"].text();
  if (*major >= first_cuda_with_one_folder && !(*row)["separate"].boolean_or(false)) {
    return NvidiaWheel{project + range, fmt::format("nvidia/cu{}/lib", *major)};
  }
  return NvidiaWheel{fmt::format("{}-cu{}{}", project, *major, range),
                     fmt::format("nvidia/{}/lib", (*row)["folder"].text())};
}

}  // namespace pkgbuild::wheel
