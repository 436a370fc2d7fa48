#include "pkgbuild/jinja/template.hpp"

#include <random>

#include "support/testing.hpp"

namespace pkgbuild::jinja {
namespace {

using testing::ContainsSubstring;
using testing::message_of;

const Location start{.file = "t.yaml", .line = 1};

std::string render(std::string_view text, const Context& context = {}) {
  return Template(text, start).render(context).text;
}

std::string fault(std::string_view text, const Context& context = {}) {
  return message_of([&] { render(text, context); });
}

std::string repeated(std::string_view text, std::size_t count) {
  return join(Strings(count, std::string(text)), "");
}

// A template, what it gives, and an empty line. tests/e2e/test_jinja.py holds Jinja2 to the same file.
TEST_CASE("templates give what Jinja2 gives") {
  const Strings cases = lines(read_text("tests/jinja/cases.txt"));
  REQUIRE(cases.size() > 100);
  for (std::size_t i = 0; i + 1 < cases.size(); i += 3) {
    INFO(cases[i]);
    CHECK(replace_all(render(cases[i]), "\n", "\\n") == cases[i + 1]);
  }
}

TEST_CASE("a number keeps its source text") {
  CHECK(render("{% set v = 3.10 %}{{ v }} {{ v > 3 }} {{ 3 }}.{{ 10 }}") == "3.10 True 3.10");
}

TEST_CASE("each rendered line knows its source line") {
  const Rendered rendered =
      Template("{% set a = 1 -%}\nx\n{% for i in [1, 2] %}\n{{ 'y\\nz' }}\n{%- endfor %}\nend", start).render({});
  REQUIRE(rendered.text == "x\n\ny\nz\ny\nz\nend");
  CHECK((rendered.origins | std::views::transform(&Location::line) | std::ranges::to<std::vector>()) ==
        std::vector{2, 3, 4, 4, 4, 4, 6});
}

TEST_CASE("a fault is reported at its line and column") {
  CHECK_THAT(fault("a\n  {{ 1 + x }}"), ContainsSubstring("t.yaml:2:8") && ContainsSubstring("`x` is undefined"));
  CHECK_THAT(fault("\n{{ 1 | lowr }}"), ContainsSubstring("t.yaml:2:8") && ContainsSubstring("`lower`"));
  CHECK_THAT(fault("\n\n{% if 1 %}"), ContainsSubstring("t.yaml:3:4") && ContainsSubstring("`endif`"));
  CHECK_THAT(fault("v: {{ a }\nb: c\n"), ContainsSubstring("t.yaml:1:4") && ContainsSubstring("never closed"));
  CHECK_THAT(fault("{{ 'a }}"), ContainsSubstring("string is never closed"));
  CHECK_THAT(fault("{% endif %}"), ContainsSubstring("unexpected `endif`"));
  CHECK_THAT(fault("{{ 'a' + 1 }}"), ContainsSubstring("a string and an integer"));
  CHECK_THAT(fault("{{ 1 // 0 }}"), ContainsSubstring("division by zero"));
  CHECK_THAT(fault("{% set a, b = [1] %}"), ContainsSubstring("1 value into 2 names"));
}

TEST_CASE("an undefined name comes with the nearest known one") {
  CHECK_THAT(fault("{{ pyhton }}", {.known_names = [] { return Strings{"python"}; }}), ContainsSubstring("`python`"));
}

TEST_CASE("the None of a failed look-up remembers its key") {
  const Rendered rendered = Template("{% set v = {}.get('CUDA') %}\n{{ v }}", start).render({});
  REQUIRE(rendered.missing_keys.size() == 1);
  CHECK(rendered.missing_keys[0].first.line == 2);
  CHECK(rendered.missing_keys[0].second == "CUDA");
  CHECK_THAT(fault("{{ {}.get('CUDA').split('.') }}"), ContainsSubstring("`CUDA` is not set"));
}

TEST_CASE("a lenient render goes on past what is undefined") {
  CHECK(render("[{{ a.b(1)[2] + 3 }}]{% if c %}x{% endif %}{% set d, e = f %}{{ 1 }}", {.lenient = true}) == "[]1");
}

TEST_CASE("other templates can be included and imported") {
  const Context context{.load = [](const std::string& name) -> std::optional<SourceText> {
    if (name != "lib") return std::nullopt;
    return SourceText{.text = "{% set n = 2 %}{% macro twice(x) %}{{ x * n }}{% endmacro %}text\n", .file = name};
  }};
  CHECK(render("{% import 'lib' as l %}{% from 'lib' import twice as t %}{{ l.n }}{{ t(3) }}", context) == "26");
  CHECK(render("{% include 'lib' %}{% include 'other' ignore missing %}", context) == "text");
  CHECK_THAT(fault("{% include 'other' %}", context), ContainsSubstring("no template `other`"));
}

TEST_CASE("an expression lists its names and keeps its type") {
  CHECK(Expression("a or f(b.c) | lower", start).names() == std::set<std::string>{"a", "b", "f"});
  const Syntax dollar{.expression_start = "${{", .statements = false};
  CHECK(Template("${{ [1] }}", start, dollar).evaluate({}).is_list());
  CHECK(Template("{{ a }} ${{ true }}", start, dollar).evaluate({.minijinja = true}).string() == "{{ a }} true");
}

TEST_CASE("input past a limit is refused") {
  for (const std::string& text : {"{{ " + repeated("(", 5000) + " }}", "{{ " + repeated("not ", 5000) + "1 }}",
                                  "{{ 1" + repeated("+1", 5000) + " }}", repeated("{% if 1 %}", 5000),
                                  std::string("{% macro f() %}{{ f() }}{% endmacro %}{{ f() }}"),
                                  std::string("{% set a = [] %}{% set _ = a.append(a) %}{{ a }}")}) {
    CHECK_THAT(fault(text), ContainsSubstring("nested"));
  }
  CHECK_THAT(fault("{{ 'a' * 10 ** 15 }}"), ContainsSubstring("16 MiB"));
  CHECK_THAT(fault("{{ '%9999999999d' % 1 }}"), ContainsSubstring("16 MiB"));
  CHECK_THAT(fault("{{ range(10 ** 12) }}"), ContainsSubstring("100000 items"));
  CHECK_THAT(fault("{{ 9 ** 99999999999 }}"), ContainsSubstring("64 bits"));
  CHECK_THAT(fault("{% set t = 'a' * 9999 %}{% for i in range(99999) %}{% set _ = t ~ t %}{% endfor %}"),
             ContainsSubstring("steps"));
}

TEST_CASE("a damaged template renders or gives an InputError") {
  const Strings cases = lines(read_text("tests/jinja/cases.txt"));
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  int refused = 0;
  for (int round = 0; round < 600; ++round) {
    std::string text = cases[3 * (random() % (cases.size() / 3))];
    text[random() % text.size()] = text[random() % text.size()];
    text.erase(random() % text.size(), random() % 3);
    INFO(text);
    try {
      render(text);
    } catch (const InputError& error) {
      CHECK(error.where().file == start.file);
      ++refused;
    }
  }
  CHECK(refused > 100);
}

}  // namespace
}  // namespace pkgbuild::jinja
