#pragma once

#include "bytes.hpp"
#include "pkgbuild/binary/device_code.hpp"

namespace pkgbuild::binary {

/// The first `size` bytes that `packed` unpacks to, or all of them if they are fewer.
std::string unpack_start(const Bytes& packed, Compression compression, std::size_t size);

/// The length of the zstd frame or zlib stream with which `packed` starts.
std::uint64_t packed_length(const Bytes& packed, Compression compression);

}  // namespace pkgbuild::binary
