#include "pkgbuild/base/clock.hpp"

#include <array>
#include <cmath>
#include <ctime>

#include "pkgbuild/base/error.hpp"
#include "pkgbuild/base/regex.hpp"

namespace pkgbuild {

UnixTime now() {
  return std::time(nullptr);
}

std::string format_time(UnixTime time, const char* format) {
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 128> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::optional<UnixTime> parse_time(std::string_view text) {
  static const Regex form(R"((\d{4})-(\d\d)-(\d\d)[T ](\d\d):(\d\d):(\d\d)(?:\.\d+)?(?:Z| ?([+-])(\d\d):?(\d\d))?)");
  const auto match = form.full_match(text);
  if (!match) return std::nullopt;
  const auto number = [&](std::size_t group) { return static_cast<int>(parse_integer((*match)[group]).value_or(0)); };
  const auto date = std::chrono::year(number(1)) / number(2) / number(3);
  if (!date.ok() || number(4) > 23 || number(5) > 59 || number(6) > 60) return std::nullopt;
  const int offset = ((number(8) * 60) + number(9)) * ((*match)[7] == "-" ? -1 : 1);
  const UnixTime days = std::chrono::sys_days(date).time_since_epoch().count();
  return (((((days * 24) + number(4)) * 60) + number(5) - offset) * 60) + number(6);
}

std::optional<UnixTime> source_date_epoch(const StringMap& environment) {
  const std::string text = value_or(environment, "SOURCE_DATE_EPOCH");
  if (text.empty()) return std::nullopt;
  if (const auto seconds = parse_integer(text); seconds && *seconds >= 0) return seconds;
  throw InputError(fmt::format("SOURCE_DATE_EPOCH is {:?}, not a count of seconds", text));
}

std::optional<std::chrono::seconds> parse_duration(std::string_view text) {
  static const Regex whole(R"((?:\d{1,9} *[smhdw] *)+)");
  static const Regex part(R"((\d+) *(\w))");
  if (!whole.full_match(text)) return std::nullopt;
  constexpr std::array<std::int64_t, 5> seconds{1, 60, 3600, 86'400, 604'800};
  std::chrono::seconds total{0};
  for (const auto& match : part.find_all(text)) {
    total += std::chrono::seconds(*parse_integer(match[1]) * seconds.at(std::string_view("smhdw").find(match[2])));
  }
  return total;
}

std::string human_duration(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  const auto whole = std::llround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

double Stopwatch::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

}  // namespace pkgbuild
