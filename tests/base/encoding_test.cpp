#include "base/encoding.hpp"

#include "support/testing.hpp"

namespace pkgbuild::testing {

using namespace std::string_literals;

TEST_CASE("a text file reads the same however it was saved") {
  const TemporaryFolder folder;
  for (const std::string& bytes : {"é\nb\n"s, "é\r\nb\r\n"s, "é\rb\r"s, "\xEF\xBB\xBFé\nb\n"s, "\xE9\nb\n"s,
                                   "\xFF\xFE\xE9\0\r\0\n\0b\0\n\0"s, "\xFE\xFF\0\xE9\0\n\0b\0\n"s}) {
    write_file(folder / "file", bytes);
    CHECK(read_text(folder / "file") == "é\nb\n");
  }
  CHECK_THAT(message_of([&] { read_text(folder / "file", 3); }), ContainsSubstring("past the limit"));
  CHECK_THAT(message_of([&] { read_text(folder / "none"); }), ContainsSubstring("none: no such file"));
}

TEST_CASE("UTF-8 stays as it is, however short and whatever it holds") {
  for (const std::string text :
       {"", "1", "\n", "é", "Muñoz", "the café of the", "日本語 🚀", "sed s\1é\1e\1", "\x7F"}) {
    CHECK(decode_text(text, {}) == text);
  }
}

TEST_CASE("one character is enough to tell Windows-1252") {
  CHECK(decode_text("caf\xE9", {}) == "café");
  CHECK(decode_text("a: 1 # Mu\xF1oz", {}) == "a: 1 # Muñoz");
  CHECK(decode_text("\x93it\x92s\x94 \x80", {}) == "“it’s” €");
  CHECK(decode_text("and so on\x85", {}) == "and so on…");
}

TEST_CASE("UTF-16 may hold characters that take two units") {
  CHECK(decode_text("\xFF\xFE\x3D\xD8\x80\xDE"s, {}) == "🚀");
}

TEST_CASE("UTF-16 needs no byte order mark") {
  CHECK(decode_text("a\0:\0 \0\xE9\0"s, {}) == "a: é");
  CHECK(decode_text("\0a\0:\0 \0\xE9"s, {}) == "a: é");
}

TEST_CASE("an accent at the end of a long file decides its encoding") {
  const std::string start(300'000, 'a');
  CHECK(decode_text(start + "é", {}).substr(start.size()) == "é");
  CHECK(decode_text(start + "\xE9", {}).substr(start.size()) == "é");
}

TEST_CASE("bytes in no known encoding are refused with the known ones") {
  for (const std::string& bytes : {"\177ELF\2\1\1\0"s, "a\x81"s, "\xFF\xFE\0\xD8"s}) {
    CHECK_THAT(message_of([&] { decode_text(bytes, {.file = "f"}); }),
               ContainsSubstring("f: is not text in UTF-8, UTF-16 or Windows-1252"));
  }
}

TEST_CASE("surrogates and overlong forms are no UTF-8") {
  CHECK(is_utf8("a\0é🚀"s));
  for (const char* bytes : {"\xED\xA0\x80", "\xE0\x80\x80", "\xF4\x90\x80\x80", "\xC3"}) CHECK_FALSE(is_utf8(bytes));
}

}  // namespace pkgbuild::testing
