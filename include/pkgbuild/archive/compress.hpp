#pragma once

#include "pkgbuild/base/files.hpp"

/// Streaming compressors that use many threads, and write the same bytes however many there are.
namespace pkgbuild::archive {

/// Writes a whole stream to the sink that it is given.
using Producer = std::function<void(const Sink&)>;

struct Compression {
  int level = 0;
  /// 0: all cores.
  unsigned threads = 0;
};

/// One bzip2 stream, as old readers need. Levels are 1 to 9.
void compress_bzip2(const Producer& input, const Compression& compression, const Sink& output);

/// One zstd frame with a checksum. Levels are 1 to 22. `size_bound` keeps the window, which every reader must
/// allocate, no larger than the input.
void compress_zstd(const Producer& input, std::uint64_t size_bound, const Compression& compression, const Sink& output);

}  // namespace pkgbuild::archive
