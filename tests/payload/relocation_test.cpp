#include "fixture.hpp"
#include "pkgbuild/base/installation.hpp"
#include "pkgbuild/binary/elf.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;
using payload::Dialect;
using payload::PrefixMode;

namespace {

/// Installs a real program with the given DT_RUNPATH.
void install_program(const fs::path& file, const Strings& runpath) {
  fs::create_directories(file.parent_path());
  fs::copy_file("/bin/true", file);
  output_of({.arguments = {helper_program("patchelf"), "--set-rpath", join(runpath, ":"), file}}, "set an RPATH");
}

Strings rpath_of(const fs::path& file) {
  const MappedFile contents(file);
  const binary::Elf elf = binary::read_elf(contents.bytes(), file.native());
  CHECK(elf.runpath.empty());
  return elf.rpath;
}

}  // namespace

TEST_CASE_METHOD(PrefixFixture, "RPATHs become relative, and the program still starts") {
  install_program(prefix / "libexec/demo/tool",
                  {placeholder + "/lib/plugins/", "$ORIGIN/../../lib", placeholder + "/lib"});
  const std::string before = read_file(prefix / "libexec/demo/tool");
  collect();
  CHECK(rpath_of(root / "libexec/demo/tool") == Strings{"$ORIGIN/../../lib/plugins", "$ORIGIN/../../lib"});
  CHECK(entry("libexec/demo/tool").prefix == PrefixMode::none);
  CHECK(run({.arguments = {root / "libexec/demo/tool"}}).ok());
  CHECK((read_file(prefix / "libexec/demo/tool") == before));
  CHECK(warnings().empty());
}

TEST_CASE_METHOD(PrefixFixture, "RPATHs into stubs, the build tree or the system are removed and reported") {
  install_program(prefix / "bin/tool", {placeholder + "/lib/stubs", "$ORIGIN/stubs", "/opt/work/out", "/usr/lib64",
                                        "/opt/build/lib", "/opt/vendor/lib"});
  rules.rpath_allowlist = {"/opt/vendor/**"};
  collect();
  CHECK(rpath_of(root / "bin/tool") == Strings{"/opt/vendor/lib", "$ORIGIN/../lib"});
  CHECK_THAT(warnings(), ContainsSubstring("removed $PREFIX/lib/stubs from the RPATH of bin/tool: stubs are"));
  CHECK_THAT(warnings(), ContainsSubstring("/opt/work/out from the RPATH of bin/tool: it is in the build tree"));
  CHECK(reporter.warnings.size() == 4);
}

TEST_CASE_METHOD(PrefixFixture, "a binary that is not to be relocated keeps its RPATH, and is listed for the prefix") {
  install_program(prefix / "bin/tool", {placeholder + "/lib"});
  rules.binary_relocation = {};
  collect();
  CHECK((read_file(root / "bin/tool") == read_file(prefix / "bin/tool")));
  CHECK(entry("bin/tool").prefix == PrefixMode::binary);
}

TEST_CASE_METHOD(PrefixFixture, "a damaged ELF file is packed as it is") {
  write_file(prefix / "share/sample", read_file("/bin/true").substr(0, 100));
  CHECK(collect() == Strings{"share/sample"});
  CHECK_THAT(warnings(), ContainsSubstring("share/sample"));
}

TEST_CASE_METHOD(PrefixFixture, "the prefix is found wherever it lies in a file") {
  for (unsigned bits = 16; bits <= 21; ++bits) {
    write_file(prefix / std::to_string(bits), std::string((std::size_t{1} << bits) - 5, 'x') + placeholder);
  }
  for (const std::string& path : collect()) CHECK(entry(path).prefix == PrefixMode::text);
}

TEST_CASE_METHOD(PrefixFixture, "the recipe's keys decide how the prefix is recorded") {
  write_files(prefix, {{"binary", placeholder + std::string(1, '\0')},
                       {"legacy", "/opt/anaconda1anaconda2anaconda3"},
                       {"plain", "nothing"},
                       {"text", placeholder}});
  const auto modes = [&] {
    std::string letters;
    for (const std::string& path : collect()) letters += "-tb"[static_cast<int>(entry(path).prefix)];
    return letters;
  };
  CHECK(modes() == "bt-t");
  CHECK(entry("legacy").placeholder == "/opt/anaconda1anaconda2anaconda3");
  CHECK(entry("text").placeholder == placeholder);
  rules.detect_binary_files_with_prefix = false;
  CHECK(modes() == "-t-t");
  rules.has_prefix_files = {"binary"};
  CHECK(modes() == "t---");
  rules.dialect = Dialect::rattler_build;
  CHECK(modes() == "t--t");
  rules.binary_has_prefix_files = {"text"};
  CHECK(modes() == "t--b");
  rules.ignore_prefix_files = {"**"};
  CHECK(modes() == "----");
}
