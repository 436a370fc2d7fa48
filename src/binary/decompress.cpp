#include "decompress.hpp"

#include <lz4.h>
#include <zlib-ng.h>
#include <zstd.h>

#include <algorithm>
#include <climits>
#include <memory>

namespace pkgbuild::binary {
namespace {

constexpr std::string_view damaged = "compressed device code does not unpack";

int clamped(std::uint64_t size) {
  return static_cast<int>(std::min<std::uint64_t>(size, INT_MAX));
}

class Inflater {
 public:
  explicit Inflater(const Bytes& packed) : packed_(packed) {
    if (zng_inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(packed.view().data());
    stream_.avail_in = clamped(packed.size());
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { zng_inflateEnd(&stream_); }

  /// Returns how much of `output` it filled: less than all only at the end of the stream.
  std::size_t fill(std::string& output) {
    stream_.next_out = reinterpret_cast<std::uint8_t*>(output.data());
    stream_.avail_out = clamped(output.size());
    const int status = zng_inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_STREAM_END && (status != Z_OK || stream_.avail_out != 0)) packed_.fail(damaged);
    return static_cast<std::uint32_t>(clamped(output.size())) - stream_.avail_out;
  }
  [[nodiscard]] std::uint64_t consumed() const { return stream_.total_in; }

 private:
  Bytes packed_;
  zng_stream stream_{};
};

std::size_t fill_from_lz4(const Bytes& packed, std::string& output) {
  const int room = clamped(output.size());
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is the third argument
  const int size = LZ4_decompress_safe_partial(packed.view().data(), output.data(), clamped(packed.size()), room, room);
  if (size < 0) packed.fail(damaged);
  return static_cast<std::size_t>(size);
}

std::size_t fill_from_zstd(const Bytes& packed, std::string& output) {
  // A library has thousands of small frames, and a context takes longer to make than one takes to unpack.
  thread_local const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
  ZSTD_inBuffer from{.src = packed.view().data(), .size = packed.size(), .pos = 0};
  ZSTD_outBuffer to{.dst = output.data(), .size = output.size(), .pos = 0};
  const std::size_t left = ZSTD_decompressStream(context.get(), &to, &from);
  if (ZSTD_isError(left) != 0 || (left != 0 && to.pos < to.size)) packed.fail(damaged);
  return to.pos;
}

}  // namespace

std::string unpack_start(const Bytes& packed, Compression compression, std::size_t size) {
  if (compression == Compression::none) return std::string(packed.view().substr(0, size));
  std::string output(size, '\0');
  if (compression == Compression::lz4) output.resize(fill_from_lz4(packed, output));
  if (compression == Compression::zstd) output.resize(fill_from_zstd(packed, output));
  if (compression == Compression::zlib) output.resize(Inflater(packed).fill(output));
  return output;
}

std::uint64_t packed_length(const Bytes& packed, Compression compression) {
  if (compression == Compression::zstd) {
    const std::size_t length = ZSTD_findFrameCompressedSize(packed.view().data(), packed.size());
    if (ZSTD_isError(length) != 0) packed.fail(damaged);
    return length;
  }
  Inflater inflater(packed);
  std::string discarded(std::size_t{1} << 16U, '\0');
  while (inflater.fill(discarded) == discarded.size()) {
  }
  return inflater.consumed();
}

}  // namespace pkgbuild::binary
