#pragma once

#include <chrono>

#include "pkgbuild/base/text.hpp"

namespace pkgbuild {

/// Seconds since 1970, UTC.
using UnixTime = std::int64_t;

UnixTime now();
/// strftime in UTC.
std::string format_time(UnixTime time, const char* format = "%Y-%m-%dT%H:%M:%SZ");
/// "2026-03-01T06:10:00", also with a space for the T, a fraction, and Z or an offset.
std::optional<UnixTime> parse_time(std::string_view text);
/// The variable SOURCE_DATE_EPOCH; nothing if it is unset or empty. Throws InputError if it is no time.
std::optional<UnixTime> source_date_epoch(const StringMap& environment);
/// "90s", "45m", "2h", "30d", "2w", or several such as "1h30m".
std::optional<std::chrono::seconds> parse_duration(std::string_view text);
/// "0.4 s", "12 s", "3 min 5 s".
std::string human_duration(double seconds);

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const;

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace pkgbuild
