#pragma once

#include <functional>

#include "bytes.hpp"
#include "pkgbuild/binary/device_code.hpp"

/// The two vendors' containers. Each reader takes bytes that start with one, and `Container::bytes` tells its length.
namespace pkgbuild::binary {

bool is_fatbin(std::string_view bytes);
Container read_fatbin(const Bytes& start);
/// The smallest cubin, which shows what is left after unused code was dropped, or else PTX. Null without either.
const DeviceImage* cheapest_image(const Container& container);

inline constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";

/// A row of an unpacked bundle's directory.
struct BundleEntry {
  std::string_view id;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  /// False for the host's entry, and for an empty one.
  bool is_image = false;
};
/// `start` need hold only the directory. The code objects must lie within `limit` bytes.
std::vector<BundleEntry> bundle_entries(const Bytes& start, std::uint64_t limit);

struct CompressedBundle {
  Bytes whole;
  Bytes packed;
  Compression compression = Compression::zstd;
  std::uint64_t unpacked_size = 0;
};
CompressedBundle open_compressed(const Bytes& start);

bool is_hip_bundle(std::string_view bytes);
Container read_hip_bundle(const Bytes& start);
/// Hands over a bundle's code objects in the order of its images. None if it unpacks to more than 1 GiB.
void visit_code_objects(const Bytes& bundle, const std::function<void(std::string_view)>& visit);
/// "gfx90a:xnack+" for "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack+". Empty for the host's entry.
std::string amd_target(std::string_view entry_id);

}  // namespace pkgbuild::binary
