#include "zip_batch.hpp"

#include <zlib-ng.h>

#include <algorithm>

#include "pkgbuild/base/interrupt.hpp"
#include "pkgbuild/base/machine.hpp"

namespace pkgbuild::archive {
namespace {

constexpr std::uint64_t chunk_size = std::uint64_t{512} << 10U;
constexpr std::uint64_t window_size = std::uint64_t{32} << 10U;
constexpr std::size_t max_batch_bytes = std::size_t{64} << 20U;
constexpr std::size_t max_batch_chunks = 4096;

const std::uint8_t* unsigned_bytes(std::string_view bytes) {
  return reinterpret_cast<const std::uint8_t*>(bytes.data());
}

std::string deflate_chunk(const Chunk& chunk, int level) {
  constexpr int raw_32k_window = -15;
  constexpr int memory_level = 8;
  zng_stream stream{};
  if (zng_deflateInit2(&stream, level, Z_DEFLATED, raw_32k_window, memory_level, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw Failure(fmt::format("cannot deflate at level {}", level));
  }
  const std::unique_ptr<zng_stream, std::int32_t (*)(zng_stream*)> guard(&stream, zng_deflateEnd);
  if (chunk.dictionary_size != 0) {
    zng_deflateSetDictionary(&stream, unsigned_bytes(chunk.input), static_cast<std::uint32_t>(chunk.dictionary_size));
  }
  const std::string_view bytes = chunk.bytes();
  constexpr std::size_t room_for_flush = 64;
  std::string output(zng_deflateBound(&stream, bytes.size()) + room_for_flush, '\0');
  stream.next_in = unsigned_bytes(bytes);
  stream.avail_in = static_cast<std::uint32_t>(bytes.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(output.data());
  stream.avail_out = static_cast<std::uint32_t>(output.size());
  const int status = zng_deflate(&stream, chunk.last ? Z_FINISH : Z_SYNC_FLUSH);
  if (status != (chunk.last ? Z_STREAM_END : Z_OK) || stream.avail_out == 0) {
    throw Failure(fmt::format("cannot deflate {}", chunk.member->name));
  }
  output.resize(stream.total_out);
  return output;
}

void add_to_checksums(std::span<const Chunk> chunks_of_one_member) {
  for (const Chunk& chunk : chunks_of_one_member) {
    chunk.member->sha256.update(chunk.bytes());
    chunk.member->crc = add_to_crc(chunk.member->crc, chunk.bytes());
  }
}

}  // namespace

std::uint32_t add_to_crc(std::uint32_t crc, std::string_view bytes) {
  return bytes.empty() ? crc : zng_crc32_z(crc, unsigned_bytes(bytes), bytes.size());
}

void ChunkReader::open_next() {
  const ZipMember& member = members_.front();
  current_ = std::make_shared<OpenMember>();
  current_->name = member.name;
  current_->size = member.contents.size();
  offset_ = 0;
  if (member.source.empty()) return;
  const fs::file_status status = fs::status(member.source);
  if (!fs::is_regular_file(status))
    throw InputError(fmt::format("cannot pack {}: it is no file", member.source.string()));
  file_ = File::open_to_read(member.source);
  current_->size = file_.size();
  current_->executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
}

Chunk ChunkReader::next_chunk() {
  if (!current_) open_next();
  const ZipMember& member = members_.front();
  const std::uint64_t start = offset_ - std::min(offset_, window_size);
  const std::uint64_t end = std::min(offset_ + chunk_size, current_->size);
  Chunk chunk{
      .member = current_,
      .first = offset_ == 0,
      .last = end == current_->size,
      .input = member.source.empty() ? member.contents.substr(start, end - start) : file_.read_at(start, end - start),
      .dictionary_size = offset_ - start};
  if (chunk.input.size() != end - start) {
    throw Failure(fmt::format("{} changed while it was being packed", member.source.string()));
  }
  offset_ = end;
  if (chunk.last) {
    current_.reset();
    members_ = members_.subspan(1);
  }
  return chunk;
}

std::vector<Chunk> ChunkReader::next_batch() {
  check_interrupt();
  std::vector<Chunk> batch;
  for (std::size_t bytes = 0; !members_.empty() && bytes < max_batch_bytes && batch.size() < max_batch_chunks;) {
    bytes += batch.emplace_back(next_chunk()).input.size();
  }
  return batch;
}

void process_batch(std::span<Chunk> chunks, const ZipOptions& options) {
  // A member's checksums need its chunks in order, so they make one task. These long tasks start first.
  std::vector<std::span<const Chunk>> runs;
  for (std::size_t start = 0, i = 0; i < chunks.size(); ++i) {
    if (!chunks[i].last && i + 1 < chunks.size()) continue;
    runs.emplace_back(chunks.subspan(start, i + 1 - start));
    start = i + 1;
  }
  const auto work = [&](std::size_t task) {
    if (task < runs.size()) {
      add_to_checksums(runs[task]);
    } else {
      Chunk& chunk = chunks[task - runs.size()];
      chunk.deflated = deflate_chunk(chunk, options.level);
    }
  };
  parallel_for(runs.size() + (options.level == 0 ? 0 : chunks.size()), work, options.threads);
}

}  // namespace pkgbuild::archive
