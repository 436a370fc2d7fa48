#include "pkgbuild/nightly/cron.hpp"

#include <algorithm>

namespace pkgbuild::nightly {
namespace {

constexpr UnixTime minute = 60;
constexpr UnixTime hour = 60 * minute;
constexpr UnixTime day = 24 * hour;
/// Dates and weekdays repeat after 28 years.
constexpr int days_in_cycle = 28 * 366;

struct Field {
  std::string_view name;
  int first = 0;
  int last = 0;
  /// For `first` and the values after it.
  std::string_view words;
};
constexpr Field minute_field{.name = "minute", .first = 0, .last = 59};
constexpr Field hour_field{.name = "hour", .first = 0, .last = 23};
constexpr Field day_field{.name = "day", .first = 1, .last = 31};
constexpr Field month_field{
    .name = "month", .first = 1, .last = 12, .words = "jan feb mar apr may jun jul aug sep oct nov dec"};
constexpr Field weekday_field{.name = "weekday", .first = 0, .last = 7, .words = "sun mon tue wed thu fri sat"};

constexpr auto cron_hint = R"(write five fields, minute hour day month weekday, such as "10 6 * * *" for 06:10 UTC)";

int parse_value(const std::string& text, const Field& field, const Location& where) {
  const Strings names = words(field.words);
  if (const auto name = std::ranges::find(names, lower(text)); name != names.end()) {
    return field.first + static_cast<int>(name - names.begin());
  }
  const auto number = parse_integer(text);
  if (!number || *number < field.first || *number > field.last) {
    throw InputError(where, fmt::format("'{}' is no {} from {} to {}", text, field.name, field.first, field.last),
                     cron_hint);
  }
  return static_cast<int>(*number);
}

void add_range(std::set<int>& values, const std::string& item, const Field& field, const Location& where) {
  const Strings parts = split(item, '/');
  const Strings ends = split(item.substr(0, item.find('/')), '-');
  const auto step = parts.size() == 2 ? parse_integer(parts[1]).value_or(0) : 1;
  if (parts.size() > 2 || ends.empty() || ends.size() > 2 || step < 1 || step > field.last) {
    throw InputError(where, fmt::format("'{}' is no {}, range or step", item, field.name), cron_hint);
  }
  const bool any = parts[0] == "*";
  const int first = any ? field.first : parse_value(ends.front(), field, where);
  const bool open_ended = any || (ends.size() == 1 && parts.size() == 2);
  const int last = open_ended ? field.last : parse_value(ends.back(), field, where);
  if (first > last) throw InputError(where, fmt::format("the range '{}' runs backwards", item), cron_hint);
  for (int value = first; value <= last; value += static_cast<int>(step)) values.insert(value);
}

std::set<int> parse_field(const std::string& text, const Field& field, const Location& where) {
  std::set<int> values;
  for (const std::string& item : split(text, ',')) add_range(values, item, field, where);
  return values;
}

std::string without_nickname(std::string_view text) {
  const StringMap nicknames = {{"@hourly", "0 * * * *"}, {"@daily", "0 0 * * *"},   {"@midnight", "0 0 * * *"},
                               {"@weekly", "0 0 * * 0"}, {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"}};
  return value_or(nicknames, trim(text), text);
}

bool date_matches(const Cron& cron, UnixTime time) {
  const std::chrono::sys_days days{std::chrono::days{time / day}};
  const std::chrono::year_month_day date{days};
  const bool by_day = cron.days.contains(static_cast<int>(static_cast<unsigned>(date.day())));
  const bool by_weekday = cron.weekdays.contains(static_cast<int>(std::chrono::weekday{days}.c_encoding()));
  return cron.months.contains(static_cast<int>(static_cast<unsigned>(date.month()))) &&
         (cron.either_day ? by_day || by_weekday : by_day && by_weekday);
}

std::optional<UnixTime> find_next(const Cron& cron, UnixTime time) {
  for (int offset = 0; offset < days_in_cycle; ++offset) {
    const UnixTime midnight = ((time / day) + offset) * day;
    if (!date_matches(cron, midnight)) continue;
    for (const int hours : cron.hours) {
      for (const int minutes : cron.minutes) {
        const UnixTime candidate = midnight + (hours * hour) + (minutes * minute);
        if (candidate > time) return candidate;
      }
    }
  }
  return std::nullopt;
}

/// "*" for all `count` values, otherwise a list such as "1-5,9" with `dash` in its ranges.
std::string list_of(const std::set<int>& values, std::size_t count, std::string_view dash) {
  if (values.size() == count) return "*";
  Strings ranges;
  for (const int first : values) {
    if (values.contains(first - 1)) continue;
    int last = first;
    while (values.contains(last + 1)) ++last;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}{}{}", first, dash, last));
  }
  return join(ranges, ",");
}

/// A day field that must start with `*` to keep its meaning, though it is restricted: it came from a step.
std::string starred_list(const std::set<int>& values, const Field& field, std::size_t count) {
  if (values.size() == count || !values.contains(field.first)) return list_of(values, count, "-");
  return fmt::format("*/{},{}", field.last, list_of(values, count, "-"));
}

}  // namespace

Cron parse_cron(std::string_view text, const Location& where) {
  const Strings fields = words(without_nickname(text));
  if (fields.size() != 5) {
    throw InputError(where, fmt::format("the schedule '{}' has {}", text, count_of(fields.size(), "field")), cron_hint);
  }
  Cron cron{.minutes = parse_field(fields[0], minute_field, where),
            .hours = parse_field(fields[1], hour_field, where),
            .days = parse_field(fields[2], day_field, where),
            .months = parse_field(fields[3], month_field, where),
            .weekdays = parse_field(fields[4], weekday_field, where),
            .either_day = !fields[2].starts_with('*') && !fields[4].starts_with('*')};
  if (cron.weekdays.erase(7) != 0) cron.weekdays.insert(0);
  if (cron.either_day && (cron.days.size() == 31 || cron.weekdays.size() == 7)) {
    return parse_cron(fmt::format("{} {} * {} *", fields[0], fields[1], fields[3]), where);
  }
  if (!find_next(cron, 0)) throw InputError(where, fmt::format("the schedule '{}' never comes", text), cron_hint);
  return cron;
}

std::string to_string(const Cron& cron) {
  std::string days = list_of(cron.days, 31, "-");
  std::string weekdays = list_of(cron.weekdays, 7, "-");
  if (!cron.either_day && days != "*" && weekdays != "*") {
    days = starred_list(cron.days, day_field, 31);
    weekdays = starred_list(cron.weekdays, weekday_field, 7);
  }
  return fmt::format("{} {} {} {} {}", list_of(cron.minutes, 60, "-"), list_of(cron.hours, 24, "-"), days,
                     list_of(cron.months, 12, "-"), weekdays);
}

bool matches(const Cron& cron, UnixTime time) {
  return cron.minutes.contains(static_cast<int>(time % hour / minute)) &&
         cron.hours.contains(static_cast<int>(time % day / hour)) && date_matches(cron, time);
}

UnixTime next_after(const Cron& cron, UnixTime time) {
  const auto next = find_next(cron, time);
  if (!next) throw InputError("the schedule never comes", cron_hint);
  return *next;
}

Strings systemd_calendars(const Cron& cron) {
  const Strings names = words("Sun Mon Tue Wed Thu Fri Sat");
  Strings weekdays;
  for (const int weekday : cron.weekdays) weekdays.push_back(names[weekday]);
  const std::string on_weekdays = weekdays.size() == names.size() ? "" : join(weekdays, ",") + " ";
  const auto on_days = [&](const std::string& days) {
    return fmt::format("*-{}-{} {}:{}:00 UTC", list_of(cron.months, 12, ".."), days, list_of(cron.hours, 24, ".."),
                       list_of(cron.minutes, 60, ".."));
  };
  const std::string by_day = on_days(list_of(cron.days, 31, ".."));
  if (cron.either_day) return {by_day, on_weekdays + on_days("*")};
  return {on_weekdays + by_day};
}

std::set<int> minutes_in_any_zone(const Cron& cron) {
  std::set<int> minutes;
  for (const int wanted : cron.minutes) {
    for (int shift = 0; shift < 60; shift += 15) minutes.insert((wanted + shift) % 60);
  }
  return minutes;
}

bool is_due(const Cron& cron, UnixTime time) {
  const std::set<int> firings = minutes_in_any_zone(cron);
  while (!firings.contains(static_cast<int>(time % hour / minute))) time -= minute;
  return matches(cron, time);
}

}  // namespace pkgbuild::nightly
