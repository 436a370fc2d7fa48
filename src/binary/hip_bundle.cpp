// The formats are those of LLVM's clang-offload-bundler.
#include <algorithm>

#include "containers.hpp"
#include "decompress.hpp"

namespace pkgbuild::binary {
namespace {

constexpr std::string_view compressed_magic = "CCOB";
/// Room for the entries of several hundred architectures.
constexpr std::size_t longest_directory = std::size_t{64} << 10U;
constexpr std::uint64_t largest_unpacked_bundle = std::uint64_t{1} << 30U;
/// Keeps a small damaged file from asking for that much memory.
constexpr std::uint64_t highest_bundle_ratio = 2000;

struct Directory {
  std::vector<DeviceImage> images;
  /// Of the whole bundle.
  std::uint64_t size = 0;
};

Directory read_directory(const Bytes& start, std::uint64_t limit) {
  Directory directory;
  std::uint64_t own_size = bundle_magic.size() + 8;
  for (const BundleEntry& entry : bundle_entries(start, limit)) {
    own_size += 24 + entry.id.size();
    directory.size = std::max(directory.size, entry.offset + entry.size);
    if (entry.is_image)
      directory.images.push_back(
          {.kind = DeviceImage::Kind::amd, .architecture = amd_target(entry.id), .size = entry.size});
  }
  directory.size = std::max(directory.size, own_size);
  return directory;
}

Container read_compressed(const Bytes& start) {
  const auto [whole, packed, compression, unpacked_size] = open_compressed(start);
  const std::string unpacked = unpack_start(packed, compression, longest_directory);
  Directory directory = read_directory({unpacked, start.origin()}, unpacked_size);
  for (DeviceImage& image : directory.images) {
    const double share = static_cast<double>(image.size) / static_cast<double>(directory.size);
    image.size = static_cast<std::uint64_t>(share * static_cast<double>(whole.size()));
    image.compression = compression;
  }
  return {.images = std::move(directory.images), .bytes = whole.view()};
}

Container read_plain(const Bytes& start) {
  Directory directory = read_directory(start, start.size());
  return {.images = std::move(directory.images), .bytes = start.view().substr(0, directory.size)};
}

}  // namespace

std::vector<BundleEntry> bundle_entries(const Bytes& start, std::uint64_t limit) {
  if (!start.view().starts_with(bundle_magic)) start.fail("a compressed bundle holds no bundle");
  std::vector<BundleEntry> entries;
  std::uint64_t position = bundle_magic.size() + 8;
  for (std::uint64_t left = start.u64(bundle_magic.size()); left > 0; --left) {
    const std::uint64_t offset = start.u64(position);
    const std::uint64_t size = start.u64(position + 8);
    const std::string_view id = start.slice(position + 24, start.u64(position + 16), "a bundle's entry").view();
    position += 24 + id.size();
    if (offset > limit || size > limit - offset) start.fail("a code object runs past the end");
    entries.push_back({.id = id, .offset = offset, .size = size, .is_image = size > 0 && !amd_target(id).empty()});
  }
  return entries;
}

/// After the magic number come the version and the method, then the total size (from version 2), the unpacked size
/// and a hash. Version 3 widens the two sizes to 64 bits.
CompressedBundle open_compressed(const Bytes& start) {
  const std::uint16_t version = start.u16(4);
  if (version < 1 || version > 3 || start.u16(6) > 1) start.fail("a compressed bundle is of an unknown kind");
  const Compression compression = start.u16(6) == 0 ? Compression::zlib : Compression::zstd;
  const unsigned width = version == 3 ? 8 : 4;
  const std::uint64_t unpacked_field = version == 1 ? 8 : 8 + width;
  const std::uint64_t header_size = unpacked_field + width + 8;
  const std::uint64_t total = version == 1
                                  ? header_size + packed_length(start.from(header_size, "a bundle"), compression)
                                  : start.number(8, width);
  const Bytes whole = start.slice(0, total, "a compressed bundle");
  return {whole, whole.from(header_size, "a bundle"), compression, start.number(unpacked_field, width)};
}

bool is_hip_bundle(std::string_view bytes) {
  return bytes.starts_with(bundle_magic) || bytes.starts_with(compressed_magic);
}

Container read_hip_bundle(const Bytes& start) {
  Container container = start.view().starts_with(compressed_magic) ? read_compressed(start) : read_plain(start);
  container.has_kernels = !container.images.empty();
  return container;
}

void visit_code_objects(const Bytes& bundle, const std::function<void(std::string_view)>& visit) {
  std::string unpacked;
  if (bundle.view().starts_with(compressed_magic)) {
    const CompressedBundle compressed = open_compressed(bundle);
    if (compressed.unpacked_size > std::min(largest_unpacked_bundle, compressed.packed.size() * highest_bundle_ratio))
      return;
    unpacked = unpack_start(compressed.packed, compressed.compression, compressed.unpacked_size);
  }
  const Bytes plain = unpacked.empty() ? bundle : Bytes(unpacked, bundle.origin());
  for (const BundleEntry& entry : bundle_entries(plain, plain.size())) {
    if (entry.is_image) visit(plain.view().substr(entry.offset, entry.size));
  }
}

std::string amd_target(std::string_view entry_id) {
  if (entry_id.ends_with("amdgcnspirv")) return "amdgcnspirv";
  const std::size_t start = entry_id.find("-gfx");
  return start == std::string_view::npos ? "" : std::string(entry_id.substr(start + 1));
}

}  // namespace pkgbuild::binary
