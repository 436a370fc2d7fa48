#include "embedded.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/elf.hpp"

namespace pkgbuild::sbom {
namespace {

struct Signature {
  std::string_view library;
  /// A function that each user of the static library pulls in.
  std::string_view symbol;
};

constexpr std::array signatures{Signature{"libcudart", "cudaGetLastError"},
                                Signature{"libcublas", "cublasCreate_v2"},
                                Signature{"libcublasLt", "cublasLtCreate"},
                                Signature{"libcudnn", "cudnnCreate"},
                                Signature{"libcufft", "cufftCreate"},
                                Signature{"libcufile", "cuFileDriverOpen"},
                                Signature{"libcupti", "cuptiSubscribe"},
                                Signature{"libcurand", "curandCreateGenerator"},
                                Signature{"libcusolver", "cusolverDnCreate"},
                                Signature{"libcusparse", "cusparseCreate"},
                                Signature{"libnccl", "ncclCommInitRank"},
                                Signature{"libnppc", "nppGetLibVersion"},
                                Signature{"libnvJitLink", "nvJitLinkCreate"},
                                Signature{"libnvjpeg", "nvjpegCreate"},
                                Signature{"libnvptxcompiler", "nvPTXCompilerCreate"},
                                Signature{"libnvrtc", "nvrtcCreateProgram"}};

/// cudart's functions are hidden, so a stripped file shows it only by the text of its errors.
constexpr std::string_view cudart_text = "CUDA driver version is insufficient for CUDA runtime version";

/// "libcudart" for libcudart-1a2b3c4d.so.12 and cudart64_12.dll.
std::string library_name(const fs::path& file) {
  static const Regex ending(R"((?:(?:[-.][0-9a-f]{8,32})*\.so(?:\.[\w.]*)?|(?:64_[\d_]+)?(?:-[0-9a-f]{8,32})?\.dll)$)");
  const std::string name = ending.replace(file.filename().string(), "");
  return file.extension() == ".dll" && !name.starts_with("lib") ? "lib" + name : name;
}

bool is_nvidias(const std::string& name) {
  static const Regex family(
      "lib(?:cudart|cublas(?:Lt)?|cudnn(?:_[a-z_]+)?|cufftw?|cufile(?:_rdma)?|cupti|curand|cusolver(?:Mg)?|cusparse(?:"
      "Lt)?|"
      "cutensor(?:Mg)?|nccl|npp[cis][a-z]{0,3}|nvJitLink|nvblas|nvfatbin|nvjpeg|nvrtc(?:-builtins)?|nvToolsExt|nvvm)");
  return family.full_match(name).has_value();
}

std::set<std::string_view> linked_into_elf(std::string_view bytes, const std::string& path) {
  const binary::Elf elf = binary::read_elf(bytes, path);
  if (elf.type == binary::Elf::Type::relocatable || elf.machine == binary::cuda_machine) return {};
  const auto holds = [&](std::string_view section_name, std::string_view text) {
    const binary::Section* section = elf.section(section_name);
    return section != nullptr && section->bytes.contains(text);
  };
  std::map<std::string_view, bool> is_defined;
  for (const binary::Symbol& symbol : binary::dynamic_symbols(bytes, path)) is_defined[symbol.name] = symbol.defined;
  std::set<std::string_view> libraries;
  for (const auto& [library, symbol] : signatures) {
    const auto exported = is_defined.find(symbol);
    const bool is_there =
        exported != is_defined.end() ? exported->second : holds(".strtab", fmt::format("{0}{1}{0}", '\0', symbol));
    if (is_there) libraries.insert(library);
  }
  if (holds(".rodata", cudart_text)) libraries.insert("libcudart");
  return libraries;
}

std::set<std::string_view> linked_into(const fs::path& file, const std::string& path) {
  if (binary::is_elf_file(file)) return linked_into_elf(MappedFile(file).bytes(), path);
  const bool is_windows_binary = contains({".dll", ".pyd", ".exe"}, file.extension().string());
  if (is_windows_binary && MappedFile(file).bytes().contains(cudart_text)) return {"libcudart"};
  return {};
}

}  // namespace

bool Embedded::is_from_nvidia() const {
  return linkage == Linkage::statically || is_nvidias(name);
}

std::vector<Embedded> find_embedded(const fs::path& root, const Strings& copies) {
  std::map<std::pair<std::string, Embedded::Linkage>, Strings> found;
  for (const std::string& path : list_files(root)) {
    if (path.starts_with("info/") || !fs::is_regular_file(fs::symlink_status(root / path))) continue;
    const bool is_library = path.contains(".so") || path.ends_with(".dll");
    if (contains(copies, path) || (is_library && is_nvidias(library_name(path)))) {
      found[{library_name(path), Embedded::Linkage::bundled}].push_back(path);
      continue;
    }
    try {
      for (const std::string_view library : linked_into(root / path, path))
        found[{std::string(library), Embedded::Linkage::statically}].push_back(path);
    } catch (const InputError&) {
      // The audit judges a damaged binary, and the recipe may have waived it.
      continue;
    }
  }
  std::vector<Embedded> all;
  all.reserve(found.size());
  for (auto& [key, files] : found) all.push_back({.name = key.first, .linkage = key.second, .files = std::move(files)});
  return all;
}

}  // namespace pkgbuild::sbom
