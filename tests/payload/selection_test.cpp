#include "fixture.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;
using payload::Dialect;

TEST_CASE_METHOD(PrefixFixture, "new files are taken, without litter") {
  install({"lib/liba.so", "lib/liba.la", "share/info/dir", "share/.DS_Store", "src/.git/HEAD", "conda-meta/history",
           "lib/__pycache__/host.cpython-312.pyc", "info/index.json", "share/.hidden"});
  CHECK(collect() == Strings{"lib/liba.so", "share/.hidden"});
  CHECK(warnings().empty());
}

TEST_CASE_METHOD(PrefixFixture, "without `files`, only rattler-build's dialect takes the shared step's files") {
  install({"own", "shared"});
  request.shared_files = {"shared"};
  CHECK(collect() == Strings{"own"});
  rules.dialect = Dialect::rattler_build;
  CHECK(collect() == Strings{"own", "shared"});
}

TEST_CASE_METHOD(PrefixFixture, "patterns follow each dialect's rules") {
  install({"a/.hidden", "a/b/deep.h", "a/top.h", "c/file"});
  const auto picked = [&](const Strings& include, const Strings& exclude = {}) {
    rules.files = {.include = include, .exclude = exclude};
    return collect();
  };
  CHECK(picked({"./a/"}) == Strings{"a/.hidden", "a/b/deep.h", "a/top.h"});
  CHECK(picked({"a/*"}) == Strings{"a/top.h"});
  CHECK(picked({"a/**"}) == Strings{"a/b/deep.h", "a/top.h"});
  CHECK(picked({"**/*.h", "c"}, {"a/b"}) == Strings{"a/top.h", "c/file"});
  rules.dialect = Dialect::rattler_build;
  CHECK(picked({"a/*.h"}) == Strings{"a/b/deep.h", "a/top.h"});
  CHECK(picked({}, {"a"}) == Strings{"c/file"});
}

TEST_CASE_METHOD(PrefixFixture, "only the list form of `files` reaches into host packages") {
  install({"lib/libown.so"});
  rules.files = {.include = {"lib/*.so", "absent"}};
  CHECK(collect() == Strings{"lib/libown.so"});
  CHECK_THAT(warnings(), ContainsSubstring("`absent` in files matches no file"));
  rules.files->installed_too = true;
  CHECK(collect() == Strings{"lib/libhost.so", "lib/libown.so"});
}

TEST_CASE_METHOD(PrefixFixture, "an overwritten host file is reported with its owner, unless the recipe takes it") {
  install({"lib/libhost.so"});
  fs::remove(prefix / "lib/host.py");
  CHECK(collect().empty());
  CHECK_THAT(warnings(), ContainsSubstring("overwrote lib/libhost.so of the host package hostlib"));
  CHECK_THAT(warnings(), ContainsSubstring("removed lib/host.py"));

  reporter.warnings.clear();
  rules.always_include_files = {"lib/libhost.*"};
  CHECK(collect() == Strings{"lib/libhost.so"});
  CHECK_THAT(warnings(), !ContainsSubstring("overwrote"));
}

TEST_CASE_METHOD(PrefixFixture,
                 "absolute links into the prefix become relative, and those that leave it are reported") {
  install({"lib/liba.so.1"});
  link("bin/a", placeholder + "/lib/liba.so.1");
  link("lib64", placeholder + "/lib/");
  link("lib/libother.so", "libhost.so");
  link("bin/env", "/usr/bin/env");
  link("bin/up", "../../beside");
  link("loop", "loop");
  collect();
  CHECK(fs::read_symlink(root / "bin/a") == "../lib/liba.so.1");
  CHECK(fs::read_symlink(root / "lib64") == "lib");
  CHECK(entry("bin/a").is_symlink);
  CHECK(entry("bin/a").sha256 == entry("lib/liba.so.1").sha256);
  CHECK(entry("lib/libother.so").size == 4);
  CHECK(entry("bin/env").size == 0);
  CHECK(reporter.warnings.size() == 2);
  CHECK_THAT(warnings(), ContainsSubstring("bin/env points outside the prefix, to /usr/bin/env"));
}

TEST_CASE_METHOD(PrefixFixture, "a link script is installed under the package's name, without carriage returns") {
  write_file(folder / "post-link.sh",
             "\xEF\xBB\xBF"
             "echo hello\r\n");
  rules.link_scripts["post-link"] = folder / "post-link.sh";
  CHECK(collect() == Strings{"bin/.demo-post-link.sh"});
  CHECK(read_file(root / "bin/.demo-post-link.sh") == "echo hello\n");
}

TEST_CASE_METHOD(PrefixFixture, "a replacement changes the package's file and not the prefix's") {
  rules.dialect = Dialect::rattler_build;
  write_file(prefix / "lib/a.pc", "version=1.2");
  rules.replacements = {{.files = {"*.pc"}, .regex = R"((\d)\.(\d))", .replacement = "$2-$1"}};
  collect();
  CHECK(read_file(root / "lib/a.pc") == "version=2-1");
  CHECK(read_file(prefix / "lib/a.pc") == "version=1.2");
}
