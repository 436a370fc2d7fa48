#include "elf.hpp"

#include <algorithm>
#include <bit>

#include "../containers.hpp"
#include "references.hpp"
#include "shrink.hpp"

namespace pkgbuild::binary {
namespace {

/// A container in its section.
struct PlacedContainer {
  const Container* container = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t new_offset = 0;
  std::uint64_t new_size = 0;
  bool registered = false;
  bool pointed_into = false;
};

bool holds_containers(const ElfHeaders& elf, std::size_t section) {
  const std::string_view name = elf.names[section];
  return stored_size(elf.sections[section]) > 0 &&
         (name == ".nv_fatbin" || name == "__nv_relfatbin" || name == ".hip_fatbin");
}

bool would_change(const Container& container, const KeepImages& keep) {
  return std::ranges::contains(keep(container), false);
}

/// Packs one section's containers towards its start, and points everything at their new places.
class SectionPruner {
 public:
  SectionPruner(const ElfHeaders& elf, std::size_t section, const std::vector<Container>& containers)
      : elf_(elf), header_(elf.sections[section]), references_(references_into(elf, section)) {
    const std::string_view bytes = elf.contents(header_).view();
    for (const Container& container : containers) {
      const auto offset = static_cast<std::uint64_t>(container.bytes.data() - bytes.data());
      if (offset < bytes.size()) placements_.push_back({.container = &container, .offset = offset});
    }
    for (const Reference& reference : references_) {
      if (reference.target == header_.sh_size && reference.size_field) continue;
      PlacedContainer* placement = placement_at(reference.target);
      if (placement == nullptr) throw Unsupported("something points between the containers");
      placement->pointed_into |= reference.target != placement->offset;
      placement->registered |= reference.wrapper.has_value();
    }
  }

  /// Nothing if no container changes.
  std::optional<Rope> prune(const KeepImages& keep, Edits& edits, Pruned& result) {
    Rope contents;
    bool changed = false;
    for (PlacedContainer& placement : placements_) {
      const Container& container = *placement.container;
      // Without a wrapper, machine code may hold the container's address or size.
      const bool movable = placement.registered && !placement.pointed_into;
      if (!movable && container.has_kernels && would_change(container, keep)) {
        ++result.left_whole["the program does not refer to it in the compiler's usual way"];
      }
      std::optional<Rope> pruned =
          movable ? prune_container(container, elf_.file.origin(), keep, result) : std::nullopt;
      changed |= pruned.has_value();
      Rope bytes = pruned ? std::move(*pruned) : Rope::view(container.bytes);
      placement.new_offset = movable ? round_up(contents.size(), alignment_of(placement)) : placement.offset;
      placement.new_size = bytes.size();
      contents.pad_to(placement.new_offset);
      contents.append(std::move(bytes));
    }
    if (!changed) return std::nullopt;
    for (const Reference& reference : references_) follow(reference, contents.size(), edits);
    return contents;
  }

 private:
  PlacedContainer* placement_at(std::uint64_t target) {
    const auto after = std::ranges::upper_bound(placements_, target, {}, &PlacedContainer::offset);
    if (after == placements_.begin()) return nullptr;
    PlacedContainer& placement = *std::prev(after);
    return target - placement.offset < placement.container->bytes.size() ? &placement : nullptr;
  }

  /// As much of the section's alignment as the container had, so that it never moves towards the end.
  [[nodiscard]] std::uint64_t alignment_of(const PlacedContainer& placement) const {
    constexpr std::uint64_t page = 4096;
    return std::uint64_t{1} << std::countr_zero(placement.offset | std::max<std::uint64_t>(header_.sh_addralign, 8) |
                                                page);
  }

  void follow(const Reference& reference, std::uint64_t section_size, Edits& edits) {
    const PlacedContainer* placement = placement_at(reference.target);
    const std::uint64_t distance =
        placement != nullptr ? placement->new_offset - placement->offset : section_size - header_.sh_size;
    for (const std::uint64_t field : reference.fields) edits.overwrite(field, elf_.file.u64(field) + distance);
    if (placement != nullptr && reference.size_field && elf_.file.u64(*reference.size_field) > placement->new_size) {
      edits.overwrite(*reference.size_field, placement->new_size);
    }
  }

  const ElfHeaders& elf_;
  const Elf64_Shdr& header_;
  std::vector<Reference> references_;
  std::vector<PlacedContainer> placements_;
};

}  // namespace

Pruned prune_elf(const Bytes& file, const std::vector<Container>& containers, const KeepImages& keep) {
  Pruned result{.bytes = Rope::view(file.view())};
  if (std::ranges::none_of(containers, [&](const Container& each) { return would_change(each, keep); })) return result;
  for (const Container& container : containers) {
    if (!is_fatbin(container.bytes) && !is_hip_bundle(container.bytes) && would_change(container, keep)) {
      throw Unsupported("the object's device code is not bundled until it is linked");
    }
  }

  const ElfHeaders elf(file);
  Edits edits(file);
  ShorterSections shorter;
  std::size_t sections = 0;
  for (std::size_t i = 0; i < elf.sections.size(); ++i) {
    if (!holds_containers(elf, i)) continue;
    if (++sections > 8) throw Unsupported("the file has more than 8 sections of device code");
    if (auto contents = SectionPruner(elf, i, containers).prune(keep, edits, result)) shorter[i] = std::move(*contents);
  }
  if (shorter.empty()) return result;
  Shrunk shrunk = shrink_sections(elf, std::move(shorter), std::move(edits));
  result.bytes = std::move(shrunk.bytes);
  result.still_padded = std::move(shrunk.still_padded);
  result.changed = true;
  return result;
}

std::vector<std::string_view> registered_in_elf(const Bytes& file) {
  const ElfHeaders elf(file);
  std::map<std::uint64_t, std::string_view> by_wrapper;
  for (std::size_t i = 0; i < elf.sections.size(); ++i) {
    if (!holds_containers(elf, i)) continue;
    const Elf64_Shdr& section = elf.sections[i];
    for (const Reference& reference : references_into(elf, i)) {
      if (!reference.wrapper) continue;
      // In a linked file it is the segments that say what lies at an address.
      const std::optional<std::uint64_t> offset =
          elf.is_object() ? section.sh_offset + reference.target : elf.offset_of(section.sh_addr + reference.target);
      by_wrapper[*reference.wrapper] = offset ? file.from(*offset, "a container").view() : "";
    }
  }
  std::vector<std::string_view> registered;
  for (const auto& [wrapper, bytes] : by_wrapper) registered.push_back(bytes);
  return registered;
}

}  // namespace pkgbuild::binary
