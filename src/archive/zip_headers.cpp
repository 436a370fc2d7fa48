#include "zip_headers.hpp"

#include <algorithm>
#include <ctime>

namespace pkgbuild::archive {
namespace {

constexpr unsigned plain_version = 20;
constexpr unsigned zip64_version = 45;
constexpr unsigned made_on_unix = 3U << 8U;
constexpr unsigned name_is_utf8 = 1U << 11U;

/// Little-endian. A value that does not fit becomes all ones, which sends readers to the ZIP64 field.
std::string number(unsigned width, std::uint64_t value) {
  if (width < 8) value = std::min(value, (std::uint64_t{1} << (8 * width)) - 1);
  std::string bytes;
  for (unsigned i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
  return bytes;
}

std::string dos_time(UnixTime timestamp) {
  constexpr UnixTime start_of_1980 = 315'532'800;
  constexpr UnixTime end_of_2107 = 4'354'819'198;
  const std::time_t time = std::clamp(timestamp, start_of_1980, end_of_2107);
  std::tm utc{};
  gmtime_r(&time, &utc);
  return number(2, (utc.tm_hour << 11) | (utc.tm_min << 5) | (utc.tm_sec / 2)) +
         number(2, ((utc.tm_year - 80) << 9) | ((utc.tm_mon + 1) << 5) | utc.tm_mday);
}

/// The fields that both headers have, and the extra field that goes with them.
struct SharedFields {
  std::string fixed;
  std::string extra;
};

SharedFields shared_fields(const ZipWriter::Record& record, UnixTime timestamp, bool far_offset) {
  std::string wide;
  if (record.large) wide = number(8, record.size) + number(8, record.stored_size);
  if (far_offset) wide += number(8, record.offset);
  std::string extra = wide.empty() ? "" : number(2, 1) + number(2, wide.size()) + wide;

  const bool ascii = std::ranges::all_of(record.name, [](unsigned char c) { return c < 0x80; });
  const bool zip64 = record.large || record.offset >= zip64_threshold;
  return {.fixed = number(2, zip64 ? zip64_version : plain_version) + number(2, ascii ? 0 : name_is_utf8) +
                   number(2, record.deflated ? 8 : 0) + dos_time(timestamp) + number(4, record.crc) +
                   number(4, record.large ? zip64_threshold : record.stored_size) +
                   number(4, record.large ? zip64_threshold : record.size) + number(2, record.name.size()) +
                   number(2, extra.size()),
          .extra = extra};
}

}  // namespace

std::string local_header(const ZipWriter::Record& record, UnixTime timestamp) {
  const SharedFields fields = shared_fields(record, timestamp, false);
  return "PK\3\4" + fields.fixed + record.name + fields.extra;
}

std::string central_header(const ZipWriter::Record& record, UnixTime timestamp) {
  const SharedFields fields = shared_fields(record, timestamp, record.offset >= zip64_threshold);
  const std::string no_comment_disk_or_flags = number(6, 0);
  const std::uint64_t mode = record.executable ? 0100755 : 0100644;
  return "PK\1\2" + number(2, made_on_unix | zip64_version) + fields.fixed + no_comment_disk_or_flags +
         number(4, mode << 16U) + number(4, record.offset) + record.name + fields.extra;
}

std::string end_of_directory(std::uint64_t members, std::uint64_t offset, std::uint64_t size) {
  std::string bytes;
  if (members >= 0xFFFF || offset >= zip64_threshold || size >= zip64_threshold) {
    const std::string record = number(2, made_on_unix | zip64_version) + number(2, zip64_version) + number(8, 0) +
                               number(8, members) + number(8, members) + number(8, size) + number(8, offset);
    const std::string locator = "PK\6\7" + number(4, 0) + number(8, offset + size) + number(4, 1);
    bytes = "PK\6\6" + number(8, record.size()) + record + locator;
  }
  return bytes + "PK\5\6" + number(4, 0) + number(2, members) + number(2, members) + number(4, size) +
         number(4, offset) + number(2, 0);
}

}  // namespace pkgbuild::archive
