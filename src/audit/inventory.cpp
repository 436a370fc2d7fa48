#include "inventory.hpp"

#include <elf.h>

#include <algorithm>

#include "pkgbuild/base/folders.hpp"
#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/regex.hpp"
#include "pkgbuild/binary/pe.hpp"
#include "pkgbuild/spec/version.hpp"

namespace pkgbuild::audit {
namespace {

using binary::Container;
using binary::DeviceImage;
using Kind = DeviceImage::Kind;

constexpr std::size_t most_containers_to_open = 64;

std::string newest_glibc(const binary::Elf& elf) {
  static const Regex numbered(R"(GLIBC_(\d{1,3}(\.\d{1,3})*))");
  std::string newest;
  for (const binary::VersionNeed& need : elf.version_needs) {
    for (const std::string& name : need.versions) {
      const auto match = numbered.full_match(name == "GLIBC_ABI_DT_RELR" ? "GLIBC_2.36" : name);
      if (match && (newest.empty() || spec::compare_versions((*match)[1], newest) > 0)) newest = (*match)[1];
    }
  }
  return newest;
}

void read_linkage(Binary& binary, const binary::Elf& elf) {
  binary.loadable = elf.dynamic && (elf.machine == EM_X86_64 || elf.machine == EM_AARCH64 || elf.machine == EM_PPC64);
  binary.soname = elf.soname;
  binary.needed = elf.needed;
  binary.search_path = elf.search_path();
  binary.glibc = newest_glibc(elf);
}

variant::Release toolkit_release(const DeviceImage& image, std::string_view path) {
  const int toolkit = binary::toolkit_of(image, path);
  return {.major = toolkit / 10, .minor = toolkit % 10};
}

/// One compiler makes all the cubins of a container, so the smallest answers for them.
variant::Release cubin_toolkit(std::span<const Container> containers, std::string_view path) {
  const DeviceImage* smallest = nullptr;
  for (const Container& container : containers) {
    for (const DeviceImage& image : container.images) {
      if (!container.has_kernels || image.kind != Kind::cubin) continue;
      if (smallest == nullptr || image.unpacked_size < smallest->unpacked_size) smallest = &image;
    }
  }
  return smallest == nullptr ? variant::Release{} : toolkit_release(*smallest, path);
}

Module make_module(const Binary& binary, std::size_t index, const variant::Release& cubins_toolkit) {
  Module module{.container = index};
  for (const DeviceImage& image : binary.containers[index].images) {
    if (image.kind == Kind::amd) module.backend = variant::Backend::rocm;
    module.code.push_back({.architecture = image.architecture,
                           .toolkit = image.kind == Kind::cubin ? cubins_toolkit : toolkit_release(image, binary.path),
                           .zstd = image.compression == binary::Compression::zstd});
  }
  return module;
}

/// The device linker's output holds cubins only. Where none fits, the driver links the PTX of its inputs again, so
/// PTX that all of those have serves the output too.
void lend_ptx(const std::vector<Module>& inputs, std::vector<Module>& modules) {
  std::vector<Code> common = inputs.front().code;
  for (const Module& input : inputs) {
    std::erase_if(common, [&](const Code& code) { return !contains(architectures_of(input), code.architecture); });
  }
  const auto is_ptx = [](const Code& code) { return code.architecture.starts_with("compute_"); };
  for (Module& module : modules) {
    const bool linked_from_them = std::ranges::all_of(module.code, [&](const Code& code) {
      return !is_ptx(code) && std::ranges::contains(common, code.architecture, &Code::architecture);
    });
    if (linked_from_them) std::ranges::copy_if(common, std::back_inserter(module.code), is_ptx);
  }
}

/// In an object or a static library the device linker is still to come, so its input is the code.
void find_modules(Binary& binary, bool linked, Depth depth) {
  const std::span<const Container> containers = binary.containers;
  const bool sample = depth == Depth::sample && containers.size() > most_containers_to_open;
  const variant::Release sampled = sample ? cubin_toolkit(containers, binary.path) : variant::Release{};
  std::vector<Module> linker_inputs;
  for (std::size_t i = 0; i < containers.size(); ++i) {
    if (!containers[i].has_kernels) continue;
    const variant::Release toolkit = sample ? sampled : cubin_toolkit(containers.subspan(i, 1), binary.path);
    (linked && containers[i].relocatable ? linker_inputs : binary.modules).push_back(make_module(binary, i, toolkit));
  }
  if (!linker_inputs.empty()) lend_ptx(linker_inputs, binary.modules);
}

}  // namespace

Strings architectures_of(const Module& module) {
  Strings names;
  for (const Code& code : module.code) names.push_back(code.architecture);
  return names;
}

Binary read_binary(const fs::path& file, const std::string& path, Depth depth) {
  Binary binary{.path = path, .file = file, .mapping = std::make_shared<MappedFile>(file)};
  const std::string_view bytes = binary.mapping->bytes();
  bool linked = binary::is_pe(bytes);
  if (linked) binary.needed = binary::read_pe(bytes, path).imports;
  if (binary::is_elf(bytes)) {
    const binary::Elf elf = binary::read_elf(bytes, path);
    linked = elf.type != binary::Elf::Type::relocatable;
    read_linkage(binary, elf);
  }
  binary.containers = binary::read_device_code(bytes, path);
  find_modules(binary, linked, depth);
  if (binary.containers.empty()) binary.mapping.reset();
  return binary;
}

Inventory take_inventory(const fs::path& root, Depth depth) {
  Inventory inventory{.paths = list_files(root)};
  // A conda package's recipe and tests are not installed.
  if (fs::exists(root / "info/index.json")) {
    std::erase_if(inventory.paths, [](const std::string& path) { return path.starts_with("info/"); });
  }
  for (const std::string& path : inventory.paths) {
    check_interrupt();
    const fs::path file = root / path;
    if (!fs::is_regular_file(fs::symlink_status(file))) continue;
    const std::string extension = file.extension();
    inventory.has_loose_device_code |= contains({".cubin", ".ptx", ".hsaco"}, extension);
    const std::string start = File::open_to_read(file).read_at(0, 1024);
    try {
      if (binary::may_hold_device_code(start)) {
        inventory.binaries.push_back(read_binary(file, path, depth));
      }
    } catch (const InputError& error) {
      inventory.corrupt[path] = error.what();
    }
  }
  return inventory;
}

std::optional<Runtime> runtime_of(std::string_view library) {
  static const Regex cuda(
      R"((?i)(?|libcudart(?:[-.][0-9a-f]{8})*\.so\.(\d\d?)(?:\.(\d))?[\d.]*|cudart64_(\d\d)(\d)?\.dll))");
  static const Regex hip(R"((?i)(?|libamdhip64(?:[-.][0-9a-f]{8})*\.so\.(\d\d?)(?:\.[\d.]*)?|amdhip64_(\d\d?)\.dll))");
  if (const auto match = hip.full_match(library)) {
    return Runtime{.backend = variant::Backend::rocm, .release = {.major = std::stoi((*match)[1])}};
  }
  const auto match = cuda.full_match(library);
  if (!match) return std::nullopt;
  return Runtime{.release = {.major = std::stoi((*match)[1]), .minor = std::stoi("0" + (*match)[2])}};
}

}  // namespace pkgbuild::audit
