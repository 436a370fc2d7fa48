#pragma once

#include "pkgbuild/archive/zip_writer.hpp"

/// The records of PKWARE's APPNOTE, section 4.3.
namespace pkgbuild::archive {

/// Sizes and offsets from here on go into ZIP64 fields.
inline constexpr std::uint64_t zip64_threshold = 0xFFFFFFFF;

/// Its length depends only on the name and on `large`, so it can be rewritten once the sizes are known.
std::string local_header(const ZipWriter::Record& record, UnixTime timestamp);
std::string central_header(const ZipWriter::Record& record, UnixTime timestamp);
std::string end_of_directory(std::uint64_t members, std::uint64_t offset, std::uint64_t size);

}  // namespace pkgbuild::archive
