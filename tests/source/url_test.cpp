#include "fixtures.hpp"

using namespace pkgbuild;
using namespace pkgbuild::source;
using namespace pkgbuild::testing;

namespace {

struct Tarball : SourceFixture {
  Tarball() {
    write_files(origin, {{"top/a", "1"}, {"top/top/b", "2"}});
    output_of({.arguments = {"tar", "czf", file.string(), "top"}, .folder = origin}, "run tar");
    url = {.urls = {file.string()}, .checksums = {{Algorithm::sha256, digest_file(file)}}};
  }

  fs::path file = folder / "x-1.0.tar.gz";
  UrlSource url;
};

}  // namespace

TEST_CASE_METHOD(Tarball, "an archive's only top folder is replaced by its contents") {
  CHECK(files_of({{.origin = url, .folder = "src"}}) == StringMap{{"src/a", "1"}, {"src/top/b", "2"}});
  url.hoist = false;
  CHECK(files_of({{.origin = url}}).contains("top/a"));
}

TEST_CASE_METHOD(Tarball, "a named file is copied as it is") {
  url.unpack = false;
  url.file_name = "kept.tgz";
  CHECK(files_of({{.origin = url}}) == StringMap{{"kept.tgz", read_file(file)}});
  url.file_name = "../../out";
  CHECK_THAT(message_of([&] { files_of({{.origin = url}}); }), ContainsSubstring("leaves the work folder"));
}

TEST_CASE_METHOD(Tarball, "every checksum counts, in either case of letters") {
  url.checksums[Algorithm::md5] = upper(digest_file(file, Algorithm::md5));
  CHECK(files_of({{.origin = url}}).size() == 2);
  url.checksums[Algorithm::md5] = std::string(32, '0');
  CHECK_THAT(message_of([&] { files_of({{.origin = url}}); }), ContainsSubstring(digest_file(file, Algorithm::md5)));
  url.checksums[Algorithm::md5] = "../x";
  CHECK_THAT(message_of([&] { files_of({{.origin = url}}); }), ContainsSubstring("32 hexadecimal digits"));
}

TEST_CASE_METHOD(Tarball, "a mirror that lacks the file, or has another, is passed over") {
  write_file(folder / "wrong/x-1.0.tar.gz", "other");
  url.urls = {(folder / "gone/x-1.0.tar.gz").string(), (folder / "wrong/x-1.0.tar.gz").string(),
              "file://" + file.string()};
  CHECK(files_of({{.origin = url}}).size() == 2);
  CHECK(reporter.warnings.size() == 2);
}
