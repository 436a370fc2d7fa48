#include "pkgbuild/nightly/cron.hpp"

#include <random>

#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::nightly;
using namespace pkgbuild::testing;

namespace {

UnixTime at(std::string_view text) {
  return parse_time(text).value();
}

std::string next(std::string_view cron, std::string_view after) {
  return format_time(next_after(parse_cron(cron), at(after)), "%a %F %R");
}

}  // namespace

TEST_CASE("the next time follows lists, ranges, steps and names") {
  CHECK(next("10 6 * * *", "2026-03-01T06:10:00Z") == "Mon 2026-03-02 06:10");
  CHECK(next("*/20 9-17/4 * * *", "2026-03-01T09:40:00Z") == "Sun 2026-03-01 13:00");
  CHECK(next("0 0 * JUN fri,7", "2026-03-01T00:00:00Z") == "Fri 2026-06-05 00:00");
  CHECK(next("0 0 29 2 *", "2026-03-01T00:00:00Z") == "Tue 2028-02-29 00:00");
  CHECK(next("@weekly", "2026-03-02T00:00:00Z") == "Sun 2026-03-08 00:00");
}

TEST_CASE("two restricted day fields need only one match, unless one starts with a star") {
  CHECK(next("0 0 13 * fri", "2026-03-01T00:00:00Z") == "Fri 2026-03-06 00:00");
  CHECK(next("0 0 */2 * fri", "2026-03-01T00:00:00Z") == "Fri 2026-03-13 00:00");
  CHECK(systemd_calendars(parse_cron("10 6 13 * fri")) == Strings{"*-*-13 6:10:00 UTC", "Fri *-*-* 6:10:00 UTC"});
}

TEST_CASE("a malformed schedule is refused at its place") {
  for (const char* text : {"", "10 6 * *", "60 6 * * *", "10 6 0 * *", "5-1 * * * *", "*/0 * * * *", "1,,2 * * * *",
                           "0 0 30 feb *", "0 0 * * someday", "@reboot", "1-2-3 * * * *", "* * * * * *"}) {
    CAPTURE(text);
    CHECK_THAT(message_of([&] { parse_cron(text, {.file = "plan.yaml", .line = 3}); }),
               ContainsSubstring("plan.yaml:3"));
  }
}

TEST_CASE("the written form means the same times") {
  std::mt19937 random(7);
  const auto any_of = [&](std::string_view choices) { return words(choices).at(random() % words(choices).size()); };
  for (int round = 0; round < 200; ++round) {
    const std::string text = join({any_of("0 5,50 */25"), any_of("* 3 20-23"), any_of("* 1 */2 10-20/5 1-31"),
                                   any_of("* jan-mar */5"), any_of("* 7 mon-fri */3 0-6")},
                                  " ");
    const Cron cron = parse_cron(text);
    const Cron again = parse_cron(to_string(cron));
    const auto time = static_cast<UnixTime>(1'700'000'000 + (random() % 100'000'000));
    CAPTURE(text, to_string(cron));
    REQUIRE(next_after(cron, time) == next_after(again, time));
  }
}

TEST_CASE("in every time zone, the hourly entry is due just at the schedule's times in UTC") {
  const Cron cron = parse_cron("10,22 6 * * *");
  const UnixTime midnight = at("2026-03-01T00:00:00Z");
  for (const int zone_minutes : {0, -210, 330, 345, 765}) {
    Strings started;
    for (int minute = 0; minute < 24 * 60; ++minute) {
      const UnixTime time = midnight + (UnixTime{minute} * 60);
      const bool fires = minutes_in_any_zone(cron).contains((minute + zone_minutes + (24 * 60)) % 60);
      const UnixTime slow_start = time + 70;
      if (fires && is_due(cron, slow_start)) started.push_back(format_time(time, "%R"));
    }
    CAPTURE(zone_minutes);
    CHECK(started == Strings{"06:10", "06:22"});
  }
}
