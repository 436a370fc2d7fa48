// The formats are those of LLVM's clang-offload-bundler.
#include <zlib-ng.h>
#include <zstd.h>

#include <bit>

#include "../containers.hpp"
#include "../decompress.hpp"
#include "container.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"

namespace pkgbuild::binary {
namespace {

constexpr std::uint64_t largest_unpacked_bundle = std::uint64_t{256} << 20U;
constexpr std::uint64_t hipcc_alignment = 4096;

std::string with_zstd(const std::string& plain) {
  constexpr int level = 9;
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  const std::size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), level);
  if (ZSTD_isError(size) != 0) throw Failure(fmt::format("cannot compress a bundle: {}", ZSTD_getErrorName(size)));
  packed.resize(size);
  return packed;
}

std::string with_zlib(const std::string& plain) {
  std::size_t size = zng_compressBound(plain.size());
  std::string packed(size, '\0');
  const int status = zng_compress(reinterpret_cast<std::uint8_t*>(packed.data()), &size,
                                  reinterpret_cast<const std::uint8_t*>(plain.data()), plain.size());
  if (status != Z_OK) throw Failure(fmt::format("cannot compress a bundle: {}", zng_zError(status)));
  packed.resize(size);
  return packed;
}

/// With the method and version of the bundle `old`, which is what its runtime is known to read.
std::string compress_like(const CompressedBundle& old, const std::string& plain) {
  const std::string packed = old.compression == Compression::zstd ? with_zstd(plain) : with_zlib(plain);
  const std::uint16_t version = old.whole.u16(4);
  const auto field = [&](std::uint64_t value) { return bytes_of(value).substr(0, version == 3 ? 8 : 4); };
  std::string header(old.whole.view().substr(0, 8));
  if (version > 1) header += field(old.whole.size() - old.packed.size() + packed.size());
  return header + field(plain.size()) + from_hex(digest(plain, Algorithm::md5)).substr(0, 8) + packed;
}

/// A bundle's entries, unpacked if need be.
class OpenBundle {
 public:
  OpenBundle(const Container& container, std::string_view origin) : plain_(container.bytes) {
    if (!plain_.starts_with(bundle_magic)) {
      const CompressedBundle& stored = compressed.emplace(open_compressed({container.bytes, origin}));
      if (stored.unpacked_size > largest_unpacked_bundle) throw Unsupported("the bundle unpacks to more than 256 MiB");
      unpacked_ = unpack_start(stored.packed, stored.compression, stored.unpacked_size);
      plain_ = unpacked_;
    }
    entries = bundle_entries({plain_, origin}, plain_.size());
  }
  OpenBundle(const OpenBundle&) = delete;
  OpenBundle& operator=(const OpenBundle&) = delete;

  [[nodiscard]] std::string_view code_of(const BundleEntry& entry) const {
    return plain_.substr(entry.offset, entry.size);
  }

  /// The alignment that all the code objects have.
  [[nodiscard]] std::uint64_t alignment() const {
    std::uint64_t offsets = hipcc_alignment;
    for (const BundleEntry& entry : entries) offsets |= entry.size > 0 ? entry.offset : 0;
    return std::uint64_t{1} << std::countr_zero(offsets);
  }

  std::optional<CompressedBundle> compressed;
  std::vector<BundleEntry> entries;

 private:
  std::string unpacked_;
  std::string_view plain_;
};

Rope plain_bundle(const OpenBundle& whole, const std::vector<BundleEntry>& entries) {
  const std::uint64_t alignment = whole.alignment();
  std::uint64_t position = bundle_magic.size() + 8;
  for (const BundleEntry& entry : entries) position += 24 + entry.id.size();
  const std::uint64_t directory_size = position;
  std::string directory = std::string(bundle_magic) + bytes_of(std::uint64_t{entries.size()});
  Rope code;
  for (const BundleEntry& entry : entries) {
    position = round_up(position, alignment);
    directory += bytes_of(std::array<std::uint64_t, 3>{position, entry.size, entry.id.size()});
    directory += entry.id;
    code.pad_to(position - directory_size);
    code.append(Rope::view(whole.code_of(entry)));
    position += entry.size;
  }
  Rope bundle = Rope::copy(std::move(directory));
  bundle.append(std::move(code));
  return bundle;
}

}  // namespace

Rope prune_hip_bundle(const Container& container, const std::vector<bool>& keep, std::string_view origin) {
  const OpenBundle bundle(container, origin);
  std::vector<BundleEntry> kept;
  std::size_t image = 0;
  for (const BundleEntry& entry : bundle.entries) {
    if (!entry.is_image || keep.at(image++)) kept.push_back(entry);
  }
  Rope pruned = plain_bundle(bundle, kept);
  const std::uint64_t room = bundle.compressed ? largest_unpacked_bundle : container.bytes.size();
  if (pruned.size() > room) throw Unsupported("the bundle's code objects overlap");
  if (bundle.compressed) pruned = Rope::copy(compress_like(*bundle.compressed, pruned.text()));
  if (pruned.size() > container.bytes.size()) throw Unsupported("the bundle would grow when compressed again");
  return pruned;
}

std::vector<Rope> code_objects(const Container& bundle, std::string_view origin) {
  const OpenBundle open(bundle, origin);
  std::vector<Rope> objects;
  for (const BundleEntry& entry : open.entries) {
    if (!entry.is_image) continue;
    objects.push_back(open.compressed ? Rope::copy(std::string(open.code_of(entry))) : Rope::view(open.code_of(entry)));
  }
  return objects;
}

}  // namespace pkgbuild::binary
