#pragma once

#include <set>

#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/error.hpp"

namespace pkgbuild::nightly {

/// A cron expression, read in UTC.
struct Cron {
  std::set<int> minutes;
  std::set<int> hours;
  std::set<int> days;
  std::set<int> months;
  /// 0 is Sunday.
  std::set<int> weekdays;
  /// cron's rule: if neither day field starts with `*`, a date needs to match only one of them.
  bool either_day = false;
};

/// Five fields with lists, ranges, steps and English names, or a word such as `@daily`.
/// Throws InputError at `where`, also for a date that never comes.
Cron parse_cron(std::string_view text, const Location& where = {});

/// Five fields of plain numbers and ranges, which every cron and GitHub read alike.
std::string to_string(const Cron& cron);
bool matches(const Cron& cron, UnixTime time);
/// The first matching minute after `time`.
UnixTime next_after(const Cron& cron, UnixTime time);
/// Values for systemd's OnCalendar, whose union is `cron`.
Strings systemd_calendars(const Cron& cron);

/// Debian's cron knows only the machine's time zone. Every zone is a multiple of 15 minutes from UTC, so an entry that
/// fires at these minutes of every hour fires at all of `cron`'s times, and `is_due` sorts out the others.
std::set<int> minutes_in_any_zone(const Cron& cron);
/// Whether the latest firing of such an entry, at or before `time`, was one of `cron`'s times.
bool is_due(const Cron& cron, UnixTime time);

}  // namespace pkgbuild::nightly
