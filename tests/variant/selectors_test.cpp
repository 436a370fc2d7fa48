#include "pkgbuild/variant/selectors.hpp"

#include "support/testing.hpp"

namespace pkgbuild::variant {
namespace {

using testing::ContainsSubstring;

std::string selected(std::string_view text, Reporter& reporter, std::string_view platform = "linux-64") {
  const Names names = selector_names(platform, "linux-64", {{"MODE", "gpu"}});
  const jinja::Context context{.lookup =
                                   [&](std::string_view name) {
                                     return names.contains(name) ? std::optional(names.find(name)->second)
                                                                 : std::nullopt;
                                   },
                               .known_names = [&] { return names | std::views::keys | std::ranges::to<Strings>(); }};
  const auto locate = [](int line) { return Location{.file = "meta.yaml", .line = line}; };
  return std::string(trim(select_lines(text, locate, context, reporter).text));
}

std::string selected(std::string_view text, std::string_view platform = "linux-64") {
  Reporter silent;
  return selected(text, silent, platform);
}

TEST_CASE("selectors follow the target platform") {
  const std::string text =
      "a  # [linux and x86_64]\nb  # [aarch64]\nc  # [osx and arm64]\nd  # [win64]\ne  # [not unix]";
  CHECK(words(selected(text)) == Strings{"a"});
  CHECK(words(selected(text, "linux-aarch64")) == Strings{"b"});
  CHECK(words(selected(text, "osx-arm64")) == Strings{"c"});
  CHECK(words(selected(text, "win-64")) == Strings{"d", "e"});
}

TEST_CASE("selectors are Python") {
  for (const char* selector : {"os.environ.get('MODE') == 'gpu'", "os.getenv('OTHER') is None", "MODE.startswith('g')",
                               "int('12') > 9 and float('1.5') < 2", "target_platform in ('linux-64', 'osx-64')"}) {
    CHECK(selected(fmt::format("- a  # [{}]", selector)) == "- a");
  }
}

TEST_CASE("brackets that are YAML or shell are no selector") {
  for (const char* line :
       {"- python -c 'print(1)' x[1:3]", "imports: [foo]", "python: [\"3.11\"]", "os: [linux]", "- [linux]",
        "- test [ -f x ]", "- echo ${#names[@]}", "- echo [done]", "a  # see [the docs]"}) {
    CHECK(selected(line) == line);
  }
}

TEST_CASE("old recipes leave out the hash sign") {
  CHECK(selected("- a [linux]\n- b [win]") == "- a");
}

TEST_CASE("a misspelt selector is false, and gets a warning") {
  testing::RecordingReporter reporter;
  CHECK(selected("a\n- zlib  # [linxu]\n- b  # [something_else]", reporter) == "a");
  REQUIRE(reporter.warnings.size() == 1);
  CHECK_THAT(reporter.warnings[0], ContainsSubstring("meta.yaml:2:12") && ContainsSubstring("`linux`"));
}

TEST_CASE("a malformed selector is an error at its line") {
  CHECK_THAT(testing::message_of([] { selected("\na  # [linux and]"); }), ContainsSubstring("meta.yaml:2"));
}

TEST_CASE("an unknown platform comes with the nearest one") {
  CHECK_THAT(testing::message_of([] { check_platform("osx-amr64"); }), ContainsSubstring("osx-arm64"));
}

}  // namespace
}  // namespace pkgbuild::variant
