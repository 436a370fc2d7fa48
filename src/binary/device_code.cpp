#include "pkgbuild/binary/device_code.hpp"

#include "containers.hpp"
#include "pkgbuild/binary/pe.hpp"
#include "static_library.hpp"

namespace pkgbuild::binary {
namespace {

/// Containers follow each other, with zeros between them for alignment.
void read_containers(const Bytes& section, bool relocatable, std::vector<Container>& found) {
  std::size_t offset = 0;
  while ((offset = section.view().find_first_not_of('\0', offset)) != std::string_view::npos) {
    const Bytes start = section.from(offset, "device code");
    if (!is_fatbin(start.view()) && !is_hip_bundle(start.view())) {
      section.fail(fmt::format("byte {} of its device code starts no container", offset));
    }
    found.push_back(is_fatbin(start.view()) ? read_fatbin(start) : read_hip_bundle(start));
    found.back().relocatable = relocatable;
    offset += found.back().bytes.size();
  }
}

std::vector<Container> read_sections(const std::vector<Section>& sections, std::string_view origin) {
  std::vector<Container> found;
  // An object built with -fgpu-rdc has a section for each architecture in place of a bundle.
  Container unbundled{.relocatable = true};
  for (const Section& section : sections) {
    // The short names are those of Windows.
    const std::string_view name = section.name;
    const bool loadable = name == ".nv_fatbin" || name == ".nv_fatb" || name == ".hip_fatbin" || name == ".hip_fat";
    const bool relocatable = name == "__nv_relfatbin" || name == "__nv_rel";
    if (loadable || relocatable) read_containers({section.bytes, origin}, relocatable, found);
    if (name.starts_with(bundle_magic) && !amd_target(name).empty()) {
      unbundled.images.push_back(
          {.kind = DeviceImage::Kind::amd, .architecture = amd_target(name), .size = section.bytes.size()});
      unbundled.bytes = section.bytes;
    }
  }
  if (!unbundled.images.empty()) found.push_back(std::move(unbundled));
  return found;
}

std::vector<Container> read_static_library(const Bytes& archive) {
  std::vector<Container> found;
  for (const Member& member : read_members(archive)) {
    if (!is_elf(member.bytes)) continue;
    const std::string origin = fmt::format("{}({})", archive.origin(), member.name);
    for (Container& container : read_sections(read_elf(member.bytes, origin).sections, origin)) {
      container.member = member.name;
      found.push_back(std::move(container));
    }
  }
  return found;
}

}  // namespace

std::vector<Container> read_device_code(std::string_view bytes, std::string_view origin) {
  if (is_elf(bytes)) return read_sections(read_elf(bytes, origin).sections, origin);
  if (is_pe(bytes)) return read_sections(read_pe(bytes, origin).sections, origin);
  if (is_static_library(bytes)) return read_static_library({bytes, origin});
  std::vector<Container> found;
  if (is_fatbin(bytes) || is_hip_bundle(bytes)) read_containers({bytes, origin}, false, found);
  return found;
}

bool may_hold_device_code(std::string_view start) {
  return is_elf(start) || is_pe(start) || is_static_library(start) || is_fatbin(start) || is_hip_bundle(start);
}

}  // namespace pkgbuild::binary
