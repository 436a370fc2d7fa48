#pragma once

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/process.hpp"

namespace pkgbuild::cli {

/// Nothing if the variable is unset or empty. Throws InputError if it is no time.
inline std::optional<UnixTime> source_date_epoch(const Environment& environment) {
  const std::string text = value_or(environment, "SOURCE_DATE_EPOCH");
  if (text.empty()) return std::nullopt;
  const auto seconds = parse_integer(text);
  if (!seconds || *seconds < 0)
    throw InputError(fmt::format("SOURCE_DATE_EPOCH is {:?}, not a count of seconds", text));
  return seconds;
}

}  // namespace pkgbuild::cli
