#include "fixtures.hpp"

using namespace pkgbuild;
using namespace pkgbuild::source;
using namespace pkgbuild::testing;

namespace {

std::string change(std::string_view from, std::string_view to, std::string_view before = "1",
                   std::string_view after = "2") {
  return fmt::format("--- {}\n+++ {}\n@@ -1,2 +1,2 @@\n same\n-{}\n+{}\n", from, to, before, after);
}

struct Patched : SourceFixture {
  Patched() { write_files(origin, {{"d/f", "same\n1\n"}}); }
  StringMap with(const std::string& patch) {
    write_file(folder / "fix.patch", patch);
    return files_of({{.origin = PathSource{.path = origin}, .patches = {folder / "fix.patch"}}});
  }

  StringMap changed = {{"d/f", "same\n2\n"}};
};

}  // namespace

TEST_CASE_METHOD(Patched, "the strip level is found") {
  CHECK(with(change("d/f", "d/f")) == changed);
  CHECK(with(change("a/d/f", "b/d/f")) == changed);
  CHECK(with(change("/tmp/x-1.0/d/f.orig\t2020-01-01", "/tmp/x-1.0/d/f\t2020-01-01")) == changed);
  CHECK(read_file(origin / "d/f") == "same\n1\n");
}

TEST_CASE_METHOD(Patched, "a patch that only adds a file loses git's prefix") {
  CHECK(with("--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+n\n")["new"] == "n\n");
}

TEST_CASE_METHOD(Patched, "line ends and a byte order mark do not matter") {
  const auto patch = change("a/d/f", "b/d/f");
  CHECK(with("\xEF\xBB\xBF" + replace_all(patch, "\n", "\r\n")) == changed);
  write_file(origin / "d/f", "same\r\n1\r\n");
  CHECK(with(patch)["d/f"] == "same\r\n2\r\n");
}

TEST_CASE_METHOD(Patched, "a patch in UTF-16 is refused with that cause") {
  std::string patch = "\xFF\xFE";
  for (const char letter : change("a/d/f", "b/d/f")) patch += {letter, '\0'};
  CHECK_THAT(message_of([&] { with(patch); }), ContainsSubstring("UTF-16"));
}

TEST_CASE_METHOD(Patched, "a patch whose lines end in CR is refused with that cause") {
  CHECK_THAT(message_of([&] { with("--- a/file\r+++ b/file\r@@ -1 +1 @@\r-old\r+new\r"); }),
             ContainsSubstring("CR alone"));
}

TEST_CASE_METHOD(Patched, "a series may change one file twice") {
  CHECK(with(change("a/d/f", "b/d/f", "1", "x") + change("a/d/f", "b/d/f", "x", "2")) == changed);
}

TEST_CASE_METHOD(Patched, "git's binary patches and renames apply") {
  const auto other = folder / "other";
  commit(other, {{"d/f", "same\n1\n"}});
  git(other, {"mv", "d/f", "d/g"});
  commit(other, {});
  CHECK(with(git(other, {"format-patch", "--stdout", "-1"})) == StringMap{{"d/g", "same\n1\n"}});
  const std::string bytes("\0\1\2", 3);
  commit(other, {{"blob", bytes}});
  CHECK(with(git(other, {"format-patch", "--stdout", "-1"}))["blob"] == bytes);
}

TEST_CASE_METHOD(Patched, "a patch that does not fit is named with its failing hunk") {
  CHECK_THAT(message_of([&] { with(change("a/d/f", "b/d/f", "7")); }),
             ContainsSubstring("fix.patch does not apply") && ContainsSubstring("Hunk #1 FAILED"));
}
