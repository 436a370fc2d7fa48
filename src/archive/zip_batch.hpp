#pragma once

#include "pkgbuild/archive/zip_writer.hpp"
#include "pkgbuild/base/digest.hpp"

/// Deflating on many threads. Members are cut into chunks of one fixed size. Each chunk is deflated alone, with the
/// 32 KiB before it as its dictionary, and ends on a byte boundary, so that the results join into one stream.
namespace pkgbuild::archive {

/// A member on its way into the archive.
struct OpenMember {
  std::string name;
  bool executable = false;
  std::uint64_t size = 0;
  Hasher sha256;
  std::uint32_t crc = 0;
};

struct Chunk {
  std::shared_ptr<OpenMember> member;
  bool first = false;
  bool last = false;
  /// The dictionary, then the chunk's own bytes.
  std::string input;
  std::size_t dictionary_size = 0;
  std::string deflated;

  [[nodiscard]] std::string_view bytes() const { return std::string_view(input).substr(dictionary_size); }
};

/// Reads members into batches of chunks that fit in memory.
class ChunkReader {
 public:
  explicit ChunkReader(std::span<const ZipMember> members) : members_(members) {}

  /// Empty after the last member.
  std::vector<Chunk> next_batch();

 private:
  void open_next();
  Chunk next_chunk();

  /// Those that are not read to their end.
  std::span<const ZipMember> members_;
  std::shared_ptr<OpenMember> current_;
  File file_;
  std::uint64_t offset_ = 0;
};

/// Adds the chunks to their members' checksums, and deflates them unless the level is 0.
void process_batch(std::span<Chunk> chunks, const ZipOptions& options);

std::uint32_t add_to_crc(std::uint32_t crc, std::string_view bytes);

}  // namespace pkgbuild::archive
