#include "pkgbuild/yaml/node.hpp"

#include "support/testing.hpp"

namespace pkgbuild::testing {
namespace {

std::string refusal_of(const std::string& text) {
  return message_of([&] { yaml::parse(text, "f.yaml"); });
}

}  // namespace

TEST_CASE("scalars keep their text, also through a dump") {
  const Strings texts{"3.10", "010", "on", "1e3"};
  CHECK(yaml::parse("[3.10, 010, on, 1e3]", "f").texts() == texts);
  CHECK(yaml::dump(yaml::from_json(texts)) == "- \"3.10\"\n- \"010\"\n- \"on\"\n- \"1e3\"\n");
}

TEST_CASE("a repeated key is an error unless the last is to win") {
  CHECK(refusal_of("a: 1\nb: 2\na: 3\n") == "f.yaml:3:1: 'a' is already set on line 1");
  CHECK(yaml::parse("a: 1\na: 3\n", "f", {.last_duplicate_wins = true})["a"].text() == "3");
}

TEST_CASE("merge keys give defaults") {
  const yaml::Node root = yaml::parse("base: &base {a: 1, b: 2}\nuse:\n  <<: *base\n  b: 3\n", "f");
  CHECK(root["use"].text_map() == StringMap{{"a", "1"}, {"b", "3"}});
}

TEST_CASE("what yaml-cpp would let through is refused at its line") {
  CHECK(refusal_of("a: 1\nb: \"open\n") == "f.yaml:2:4: this quote is never closed");
  CHECK_THAT(refusal_of("a: &loop [*loop]\n"), ContainsSubstring("f.yaml:1:11: this alias"));
  CHECK_THAT(refusal_of("a: 1\n---\nb: 2\n"), ContainsSubstring("second document"));
}

TEST_CASE("deep nesting and multiplying aliases are refused") {
  CHECK_THAT(refusal_of(std::string(200, '[') + std::string(200, ']')), ContainsSubstring("nested deeper"));
  std::string text = "a0: &a0 [x, x]\n";
  for (int level = 1; level < 40; ++level) text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
  CHECK_THAT(refusal_of(text), ContainsSubstring("more than 1000000 values"));
}

TEST_CASE("a wrong kind of value and an unknown key are named with their place") {
  const yaml::Node root = yaml::parse("number: seven\nsorce: x\n", "f");
  CHECK(message_of([&] { std::ignore = root["number"].integer_or(0); }) ==
        "f:1:9: expected a whole number, found 'seven'");
  CHECK(message_of([&] { yaml::reject_unknown_keys(root, {"number", "source"}); }) ==
        "f:2:1: unknown key 'sorce'\n  hint: did you mean 'source'?");
}

}  // namespace pkgbuild::testing
