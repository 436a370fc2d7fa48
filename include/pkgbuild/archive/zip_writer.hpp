#pragma once

#include <set>
#include <span>

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/files.hpp"

namespace pkgbuild::archive {

struct ZipOptions {
  /// Of every member. ZIP has no time before 1980.
  UnixTime timestamp = 0;
  /// Deflate's level, 1 to 9; 0 stores the members as they are.
  int level = 6;
  /// 0: all cores. The bytes written do not depend on it.
  unsigned threads = 0;
};

struct ZipMember {
  std::string name;
  /// The file to read, following links. Its owner's execute bit is kept.
  fs::path source;
  /// Used when there is no source.
  std::string contents;
};

/// Of a member's contents, as a wheel's RECORD needs them.
struct ZipDigest {
  /// Hexadecimal.
  std::string sha256;
  std::uint64_t size = 0;
};

/// Writes a ZIP file without data descriptors, which PyPI refuses and libarchive cannot avoid. ZIP64 fields appear
/// only where they are needed. Memory use does not depend on the members' sizes.
class ZipWriter {
 public:
  /// `file` is empty and seekable, and outlives the writer.
  ZipWriter(const File& file, const ZipOptions& options);

  /// Appends members in the given order, reading each once. Pass many at a time: they are compressed in parallel, and
  /// so are the parts of a large one. Throws InputError for a repeated name.
  std::vector<ZipDigest> add(std::span<const ZipMember> members);
  /// Appends an uncompressed member whose contents `produce` writes. They are at most `size_bound` bytes long.
  void add_stream(const std::string& name, std::uint64_t size_bound, const std::function<void(const Sink&)>& produce);
  /// Writes the central directory.
  void finish();

  /// A member as the headers describe it.
  struct Record {
    std::string name;
    bool deflated = false;
    bool executable = false;
    /// Whether the local header has room for 64-bit sizes.
    bool large = false;
    std::uint32_t crc = 0;
    std::uint64_t size = 0;
    std::uint64_t stored_size = 0;
    std::uint64_t offset = 0;
  };

 private:
  void begin(Record record);
  void write(std::string_view bytes);
  void end(std::uint32_t crc, std::uint64_t size);

  const File* file_;
  ZipOptions options_;
  std::uint64_t position_ = 0;
  std::vector<Record> records_;
  std::set<std::string> names_;
};

}  // namespace pkgbuild::archive
