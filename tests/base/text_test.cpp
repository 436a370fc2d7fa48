#include "pkgbuild/base/clock.hpp"
#include "pkgbuild/base/digest.hpp"
#include "pkgbuild/base/escape.hpp"
#include "pkgbuild/base/json.hpp"
#include "pkgbuild/base/process.hpp"
#include "pkgbuild/base/regex.hpp"
#include "support/testing.hpp"

namespace pkgbuild::testing {

TEST_CASE("a misspelt word finds its neighbour, and a strange one finds none") {
  const Strings known{"linux", "linux64", "osx", "requirements"};
  CHECK(nearest("linxu", known) == "linux");
  CHECK(nearest("requirments", known) == "requirements");
  CHECK_FALSE(nearest("python", known));
}

TEST_CASE("a star stays within a folder, and two cross folders") {
  CHECK(glob_match("lib/*.so", "lib/liba.so"));
  CHECK_FALSE(glob_match("lib/*.so", "lib/sub/liba.so"));
  CHECK(glob_match("**/*.so", "liba.so"));
  CHECK(glob_match("lib/**/*.so", "lib/a/b/liba.so"));
}

TEST_CASE("sizes, durations and times are read with their units") {
  CHECK(parse_size("1.5 GB") == 1'500'000'000U);
  CHECK(parse_size("2KiB") == 2048U);
  CHECK_FALSE(parse_size("-1"));
  CHECK_FALSE(parse_size("3 apples"));
  CHECK(human_size(999'999) == "1.0 MB");
  CHECK(parse_duration("1h30m") == std::chrono::minutes(90));
  CHECK_FALSE(parse_duration("90"));
  CHECK(parse_time("2026-03-01T07:10:00+01:00") == parse_time("2026-03-01 06:10:00.5Z"));
  CHECK(format_time(*parse_time("2026-03-01T06:10:00")) == "2026-03-01T06:10:00Z");
  CHECK_FALSE(parse_time("2026-02-30T00:00:00"));
}

TEST_CASE("a quoted word reaches a shell's command unchanged") {
  for (const std::string word : {"", "plain", "two words", "it's", "$(echo no) `no` $HOME", "a\nb", "*", "~", "\\"}) {
    CHECK(output_of({.arguments = {"sh", "-c", "printf %s " + shell_quote(word)}}, "echo") == word);
  }
}

TEST_CASE("passwords and tokens are taken out of URLs") {
  CHECK(redact("at https://me:p@ss@host/t/ab-12/chan/x, too") == "at https://host/chan/x, too");
  CHECK(redact("file:///data/t/chan/x and me@host") == "file:///data/t/chan/x and me@host");
}

TEST_CASE("encodings give the published vectors") {
  CHECK(digest("abc", Algorithm::sha1) == "a9993e364706816aba3e25717850c26c9cd0d89d");
  CHECK(to_base64(from_hex("666f6f62")) == "Zm9vYg==");
  CHECK(url_encode("a+b c/é", "/") == "a%2Bb%20c/%C3%A9");
  CHECK(url_decode("a%2Bb%zz%") == "a+b%zz%");
  CHECK(html_escape("<a href='x'>&") == "&lt;a href=&#39;x&#39;&gt;&amp;");
}

TEST_CASE("regular expressions have Python's named groups, and empty matches move on") {
  const auto found = Regex(R"((?P<major>\d+)(\.x)?)").search("v12");
  REQUIRE(found);
  CHECK((*found)[found->names.at("major")] == "12");
  CHECK_FALSE(found->groups[2]);
  CHECK(Regex("x*").find_all("axb").size() == 4);
  CHECK(Regex("(a)").replace("aba", "<$1$1>") == "<aa>b<aa>");
  CHECK_THAT(message_of([] { Regex("(open"); }), ContainsSubstring("bad regular expression '(open'"));
}

TEST_CASE("JSON keeps large integers, sorts its keys, and names the file when it is malformed") {
  Json value = Json::parse(R"({"b": 9007199254740993, "a": [true, null, "é"]})", "x.json");
  CHECK(value.dump() == R"({"a":[true,null,"é"],"b":9007199254740993})");
  value = value["a"];
  CHECK(value.array().size() == 3);
  CHECK_THAT(message_of([] { Json::parse("{", "x.json"); }), ContainsSubstring("x.json: malformed JSON"));
  const std::string deep = std::string(5000, '[') + std::string(5000, ']');
  CHECK_THAT(message_of([&] { Json::parse(deep, "x.json"); }), ContainsSubstring("nested deeper"));
}

}  // namespace pkgbuild::testing
