#include "proof.hpp"

#include <algorithm>
#include <set>

#include "base/pages.hpp"
#include "binary/mapped_code.hpp"
#include "binary/prune.hpp"

namespace pkgbuild::audit {
namespace {

/// Which container each wrapper points at; their number for one that points at none.
std::vector<std::size_t> registration_order(const MappedFile& file, const std::vector<binary::Container>& containers,
                                            const std::string& origin) {
  std::map<const void*, std::size_t> by_start;
  for (const binary::Container& container : containers) by_start.emplace(container.bytes.begin(), by_start.size());
  std::vector<std::size_t> order;
  for (const std::string_view registered : binary::registered_containers(file.bytes(), origin)) {
    const auto found = by_start.find(registered.begin());
    order.push_back(found == by_start.end() ? containers.size() : found->second);
  }
  release_pages(file);
  return order;
}

auto contents_of(const binary::DeviceImage& image) {
  return std::tie(image.architecture, image.ptx_version, image.unpacked_size, image.payload);
}

/// Empty if there is none.
std::string difference(const binary::Container& whole, const binary::Container& slice, const std::string& origin,
                       Picker& picker) {
  std::set<std::pair<std::size_t, std::size_t>> pairs;
  for (const auto& [gpu, wanted, found] : std::views::zip(picker.gpus(), picker.picks(whole), picker.picks(slice))) {
    if (wanted.size() != found.size()) return fmt::format("has other code for {}", gpu);
    for (const auto& [before, after] : std::views::zip(wanted, found)) pairs.emplace(before, after);
  }
  if (pairs.empty() || whole.bytes == slice.bytes) return "";
  const bool is_bundle = whole.images.front().kind == binary::DeviceImage::Kind::amd;
  const auto objects = [&](const binary::Container& container) {
    return is_bundle ? binary::code_objects(container, origin) : std::vector<binary::Rope>();
  };
  const std::vector<binary::Rope> whole_objects = objects(whole);
  const std::vector<binary::Rope> slice_objects = objects(slice);
  for (const auto& [before, after] : pairs) {
    const bool same = is_bundle ? whole.images[before].architecture == slice.images[after].architecture &&
                                      whole_objects.at(before).text() == slice_objects.at(after).text()
                                : contents_of(whole.images[before]) == contents_of(slice.images[after]);
    if (!same) return fmt::format("has other bytes for {}", whole.images[before].architecture);
  }
  return "";
}

}  // namespace

void prove_slice(const MappedFile& whole, const MappedFile& slice, const std::string& origin, Picker& picker) {
  const auto refuse = [&](const std::string& cause) {
    throw Failure({.file = origin}, "the slice would not be faithful, so it was not written: " + cause,
                  "this is a fault in pkgbuild; use the whole file");
  };
  const std::vector<binary::Container> before = binary::read_mapped_code(whole, origin);
  const std::vector<binary::Container> after = binary::read_mapped_code(slice, origin);
  if (before.size() != after.size()) refuse(fmt::format("it has {} containers of {}", after.size(), before.size()));
  if (registration_order(whole, before, origin) != registration_order(slice, after, origin)) {
    refuse("its program registers other containers");
  }
  binary::PageWindow whole_pages(whole);
  binary::PageWindow slice_pages(slice);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const std::string cause = difference(before[i], after[i], origin, picker);
    if (!cause.empty()) refuse(fmt::format("container {} {}", i + 1, cause));
    whole_pages.passed(before[i].bytes.size());
    slice_pages.passed(after[i].bytes.size());
  }
}

}  // namespace pkgbuild::audit
