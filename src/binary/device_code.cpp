#include "pkgbuild/binary/device_code.hpp"

#include <algorithm>
#include <set>

#include "containers.hpp"
#include "mapped_code.hpp"
#include "object_symbols.hpp"
#include "pkgbuild/binary/pe.hpp"
#include "placement.hpp"
#include "static_library.hpp"

namespace pkgbuild::binary {
namespace {

/// Is told the size of each container that has been read.
using Progress = std::function<void(std::size_t)>;

/// Containers follow each other, with zeros between them for alignment.
void read_containers(const Bytes& section, bool relocatable, std::vector<Container>& found, const Progress& passed) {
  std::size_t offset = 0;
  while ((offset = section.view().find_first_not_of('\0', offset)) != std::string_view::npos) {
    const Bytes start = section.from(offset, "device code");
    if (!is_fatbin(start.view()) && !is_hip_bundle(start.view())) {
      section.fail(fmt::format("byte {} of its device code starts no container", offset));
    }
    found.push_back(is_fatbin(start.view()) ? read_fatbin(start) : read_hip_bundle(start));
    found.back().relocatable = relocatable;
    offset += found.back().bytes.size();
    passed(found.back().bytes.size());
  }
}

// The short names are those of Windows.
bool holds_loadable_code(std::string_view section) {
  return section == ".nv_fatbin" || section == ".nv_fatb" || section == ".hip_fatbin" || section == ".hip_fat";
}

bool holds_relocatable_code(std::string_view section) {
  return section == "__nv_relfatbin" || section == "__nv_rel";
}

/// The container that nvcc's link adds has no entry if the targets are PTX alone, and nothing was lost then. Each
/// container is registered through a wrapper of 24 bytes, and that of a link has the version 2.
void excuse_link_containers(const Bytes& wrappers, std::vector<Container>& containers) {
  constexpr std::uint64_t wrapper_size = 24;
  std::vector<bool> of_link;
  for (std::uint64_t at = 0; at + wrapper_size <= wrappers.size(); at += wrapper_size)
    of_link.push_back(wrappers.u32(at + 4) == 2);
  // Relocatable containers lie in another section, so with those only the number of links is known.
  const bool in_order =
      of_link.size() == containers.size() && std::ranges::none_of(containers, &Container::relocatable);
  auto links = std::ranges::count(of_link, true);
  for (std::size_t i = 0; i < containers.size(); ++i) {
    Container& container = containers[i];
    if (container.emptied && !container.relocatable && (in_order ? of_link[i] : links-- > 0)) container.emptied = false;
  }
}

std::vector<Container> read_sections(const std::vector<Section>& sections, std::string_view origin,
                                     const Progress& passed) {
  std::vector<Container> found;
  // An object built with -fgpu-rdc has a section for each architecture in place of a bundle.
  Container unbundled{.relocatable = true};
  for (const Section& section : sections) {
    const std::string_view name = section.name;
    const bool relocatable = holds_relocatable_code(name);
    if (holds_loadable_code(name) || relocatable) read_containers({section.bytes, origin}, relocatable, found, passed);
    if (name.starts_with(bundle_magic) && !amd_target(name).empty()) {
      unbundled.images.push_back(
          {.kind = DeviceImage::Kind::amd, .architecture = amd_target(name), .size = section.bytes.size()});
      unbundled.bytes = section.bytes;
    }
  }
  for (const Section& section : sections) {
    if (section.name.starts_with(".nvFatBi")) excuse_link_containers({section.bytes, origin}, found);
  }
  if (!unbundled.images.empty()) found.push_back(std::move(unbundled));
  return found;
}

std::vector<Container> read_static_library(const Bytes& archive, const Progress& passed) {
  std::vector<Container> found;
  // A relocatable object calls a function of this name, which the device link defines.
  constexpr std::string_view registration = "__cudaRegisterLinkedBinary";
  std::set<std::string_view> defined;
  std::map<std::size_t, std::string_view> called;
  for (const Member& member : read_members(archive)) {
    if (!is_elf(member.bytes)) continue;
    const std::string origin = fmt::format("{}({})", archive.origin(), member.name);
    std::vector<Container> containers = read_sections(read_elf(member.bytes, origin).sections, origin, passed);
    if (containers.empty()) continue;
    std::string_view call;
    for (const Symbol& symbol : object_symbols(member.bytes, origin)) {
      if (!symbol.name.starts_with(registration)) continue;
      if (symbol.defined) defined.insert(symbol.name);
      if (!symbol.defined) call = symbol.name;
    }
    for (Container& container : containers) {
      container.member = member.name;
      if (container.relocatable) called[found.size()] = call;
      found.push_back(std::move(container));
    }
  }
  for (const auto& [index, call] : called) found[index].linked = defined.contains(call);
  return found;
}

std::vector<Container> read_any_kind(std::string_view bytes, std::string_view origin, const Progress& passed) {
  if (is_elf(bytes)) return read_sections(read_elf(bytes, origin).sections, origin, passed);
  if (is_pe(bytes)) return read_sections(read_pe(bytes, origin).sections, origin, passed);
  if (is_static_library(bytes)) return read_static_library({bytes, origin}, passed);
  std::vector<Container> found;
  if (is_fatbin(bytes) || is_hip_bundle(bytes)) read_containers({bytes, origin}, false, found, passed);
  return found;
}

}  // namespace

std::vector<Container> read_device_code(std::string_view bytes, std::string_view origin) {
  return read_any_kind(bytes, origin, [](std::size_t) {});
}

std::vector<Container> read_mapped_code(const MappedFile& file, std::string_view origin) {
  PageWindow window(file);
  return read_any_kind(file.bytes(), origin, [&](std::size_t size) { window.passed(size); });
}

Placement placement_of(std::string_view bytes, std::string_view origin) {
  Placement addresses;
  for (const Section& section : read_elf(bytes, origin).sections) {
    const std::string name(section.name);
    if (holds_loadable_code(name) || holds_relocatable_code(name) || name.ends_with("FatBinSegment")) {
      addresses[name] = section.address;
    }
  }
  return addresses;
}

void require_placement(const Placement& placement, std::string_view bytes, std::string_view origin) {
  if (placement_of(bytes, origin) == placement) return;
  throw Failure(
      fmt::format("changing the links of {} would move its device code, and no kernel would load", origin),
      "link it so that its device code does not directly follow the headers, as the default linker script does");
}

bool may_hold_device_code(std::string_view start) {
  return is_elf(start) || is_pe(start) || is_static_library(start) || is_fatbin(start) || is_hip_bundle(start);
}

}  // namespace pkgbuild::binary
