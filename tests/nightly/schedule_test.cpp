#include "pkgbuild/nightly/schedule.hpp"

#include "base/environment_file.hpp"
#include "support/testing.hpp"

using namespace pkgbuild;
using namespace pkgbuild::nightly;
using namespace pkgbuild::testing;

namespace {

Scheduled scheduled(const std::string& plan, std::string_view cron = "10 6 * * *") {
  return {.name = "pkgbuild-plan-1234",
          .cron = parse_cron(cron),
          .command = {"/opt/pkgbuild", "nightly", plan},
          .log = "/logs/schedule.log"};
}

}  // namespace

TEST_CASE("an entry is added once, changed in place, and removed without touching other lines") {
  const std::string others = "MAILTO=me\n\n# pkgbuild-plan-1234 is below\n1 2 * * * backup # pkgbuild-plan-12345\r\n";
  const std::string name = "pkgbuild-plan-1234";
  const std::string entry = crontab_entry(scheduled("/p.yaml"));
  const std::string later = crontab_entry(scheduled("/p.yaml", "0 7 * * *"));

  CHECK(with_crontab_entry(others, name, entry) == others + entry);
  CHECK(with_crontab_entry(others + entry, name, entry) == others + entry);
  CHECK(with_crontab_entry(entry + others, name, later) == later + others);
  CHECK(with_crontab_entry(others + entry + "last", name, "") == others + "last");
  CHECK(with_crontab_entry("no newline", name, entry) == "no newline\n" + entry);
}

TEST_CASE("a path stays text in a crontab, or is refused") {
  CHECK_THAT(crontab_entry(scheduled("/my 100%/$HOME.yaml")), ContainsSubstring(R"( '/my 100\%/$HOME.yaml' )"));
  for (const std::string& path : Strings{"/a\n* * * * * evil", "/a\\%b", std::string(1000, 'x')}) {
    CHECK_THROWS_AS(crontab_entry(scheduled(path)), InputError);
  }
}

TEST_CASE("a path stays text in a unit") {
  CHECK_THAT(systemd_units(scheduled("/my \"100%\"/$HOME\n.yaml")).at("pkgbuild-plan-1234.service"),
             ContainsSubstring(R"(ExecStart="/opt/pkgbuild" "nightly" "/my \"100%%\"/$$HOME\x0a.yaml")"));
}

TEST_CASE("plans of one name in two folders have schedules of their own") {
  CHECK(scheduled_name("/one/nightly.yaml") != scheduled_name("/two/nightly.yaml"));
  CHECK(scheduled_name("/one/nightly.yaml") == scheduled_name("/one/../one/nightly.yaml"));
}

TEST_CASE("an env file's values are text, apart from a variable that extends itself") {
  Reporter silent;
  const std::string text = R"(# a comment
export A=b
 PATH = /x:$PATH:${PATH}:$PATHS
URL=http://localhost/?a=1&b=2; (c) `d`
SINGLE='$SINGLE \' # a comment
DOUBLE="two
lines \"\$DOUBLE\" \n $HOME"
EMPTY=
export A
export=1)";
  CHECK(with_environment_file({{"PATH", "/bin"}}, text, "env", silent) ==
        Environment{{"A", "b"},
                    {"PATH", "/x:/bin:/bin:$PATHS"},
                    {"URL", "http://localhost/?a=1&b=2; (c) `d`"},
                    {"SINGLE", "$SINGLE \\"},
                    {"DOUBLE", "two\nlines \"$DOUBLE\" \\n $HOME"},
                    {"EMPTY", ""},
                    {"export", "1"}});
}

TEST_CASE("a line of an env file that sets nothing is named, and no value is shown") {
  Reporter silent;
  std::string doubling = "B=secret\n";
  for (int line = 0; line < 40; ++line) doubling += "B=$B$B\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{{"\nsource secret", "env:2:"},
                                                                  {"A='x\ny'\nB=\"secret", "env:3:"},
                                                                  {"1A=secret", "env:1:"},
                                                                  {"A='x'secret", "env:1:"},
                                                                  {doubling, "env:16:"}};
  for (const auto& [text, place] : mistakes) {
    CHECK_THAT(message_of<InputError>([&] { with_environment_file({}, text, "env", silent); }),
               ContainsSubstring(place) && !ContainsSubstring("secret"));
  }
}
