#include "fixtures.hpp"
#include "pkgbuild/base/globset.hpp"

using namespace pkgbuild;
using namespace pkgbuild::source;
using namespace pkgbuild::testing;

TEST_CASE_METHOD(SourceFixture, "a path's fingerprint follows contents, names and modes, but not times or places") {
  write_files(origin, {{"a", "1"}, {"d/b", "2"}});
  const Source source{.origin = PathSource{.path = origin}};
  std::set<std::string> seen = {fingerprint(source)};

  copy_tree(origin, folder / "copy");
  fs::last_write_time(folder / "copy/a", fs::file_time_type::clock::now() - std::chrono::hours(5));
  CHECK(seen.contains(fingerprint({.origin = PathSource{.path = folder / "copy"}})));

  const auto time = fs::last_write_time(origin / "a");
  write_file(origin / "a", "2");
  fs::last_write_time(origin / "a", time);
  CHECK(seen.insert(fingerprint(source)).second);
  fs::permissions(origin / "a", fs::perms::owner_exec, fs::perm_options::add);
  CHECK(seen.insert(fingerprint(source)).second);
  fs::rename(origin / "a", origin / "c");
  CHECK(seen.insert(fingerprint(source)).second);
}

TEST_CASE_METHOD(SourceFixture, "the output folder, the cache and the work folder are not part of a path") {
  write_files(folder.path(), {{"a", "1"}, {"dist/old.conda", ""}, {"cache/x", ""}});
  options.ignored = {folder / "dist"};
  CHECK(files_of({{.origin = PathSource{.path = folder.path()}}}) == StringMap{{"a", "1"}});
}

TEST_CASE_METHOD(SourceFixture, "ignore files and filters leave files out") {
  commit(origin, {{".gitignore", "*.o\r\n!keep.o\r\n/build/\r\n"}, {"a.c", ""}});
  write_files(origin, {{"a.o", ""}, {"d/b.o", ""}, {"d/keep.o", ""}, {"build/x", ""}, {"d/build/x", ""}});
  CHECK(files_of({{.origin = PathSource{.path = origin, .use_gitignore = true}}}) ==
        StringMap{{"a.c", ""}, {"d/build/x", ""}, {"d/keep.o", ""}});
  CHECK(files_of({{.origin = PathSource{.path = origin, .include = {"*.o"}, .exclude = {"**/keep.*"}}}}) ==
        StringMap{{"a.o", ""}, {"d/b.o", ""}});
}

TEST_CASE_METHOD(SourceFixture, "a later source is not written through a link of an earlier one") {
  write_files(origin, {{"real/a", "mine"}});
  write_files(folder / "other", {{"link/a", "theirs"}});
  fs::create_directory_symlink(origin / "real", origin / "link");
  const Source first{.origin = PathSource{.path = origin}};

  CHECK(files_of({first, {.origin = PathSource{.path = folder / "other"}}})["link/a"] == "theirs");
  const Source into_link{.origin = PathSource{.path = folder / "other/link"}, .folder = "link"};
  CHECK_THAT(message_of([&] { files_of({first, into_link}); }), ContainsSubstring("outside the work folder"));
  CHECK(read_file(origin / "real/a") == "mine");
}

TEST_CASE_METHOD(SourceFixture, "a missing path is reported at its place in the recipe") {
  const Source source{.origin = PathSource{.path = origin}, .where = {.file = "meta.yaml", .line = 7}};
  CHECK_THAT(message_of([&] { fingerprint(source); }),
             ContainsSubstring("meta.yaml:7") && ContainsSubstring("does not exist"));
}

TEST_CASE_METHOD(SourceFixture, "the content digest is CEP 19's") {
  write_files(origin, {{"d/text", "a\r\nb\r"}, {"binary", "\xff\r\n"}, {"skipped/x", ""}});
  fs::create_symlink("binary", origin / "link");
  Source source{.origin = PathSource{.path = origin},
                .content_digests = {{Algorithm::sha256, digest("binaryF\xff\r\n-dD-d/textFa\nb\n-linkLbinary-")}},
                .content_digest_skip = {"skipped/"}};
  CHECK(files_of({source}).size() == 4);
  source.content_digest_skip.clear();
  CHECK_THAT(message_of([&] { files_of({source}); }), ContainsSubstring("content_sha256"));
}

TEST_CASE("patterns are read as rattler-build reads them") {
  CHECK(globset_match("*.h", "include/a/b.h"));
  CHECK(globset_match("lib/**/b.so", "lib/b.so"));
  CHECK(globset_match("lib/{,lib}z.so{,.*}", "lib/libz.so.1"));
  CHECK_FALSE(globset_match("**/b.so", "libb.so"));
  CHECK(globset_covers({"./include"}, "include/a.h"));
  CHECK_FALSE(globset_covers({"include"}, "includes/a.h"));
}
