#include "fixture.hpp"

using namespace pkgbuild;
using namespace pkgbuild::testing;

namespace {

const std::string site = "lib/python3.12/site-packages/";

Strings bytecode_in(Strings paths) {
  std::erase_if(paths, [](const std::string& path) { return !path.ends_with(".pyc"); });
  return paths;
}

}  // namespace

TEST_CASE_METHOD(PrefixFixture, "modules are compiled, apart from scripts, skipped files and bad syntax") {
  use_python();
  install({site + "a b/é.py", site + "skipped/deep/m.py", "bin/tool.py", "top.py"});
  write_file(prefix / site / "template.py", "{% if %}");
  rules.skip_compile_pyc = {"*/skipped/*", "./lib/../top.py"};
  const Strings bytecode = bytecode_in(collect());
  REQUIRE(bytecode.size() == 1);
  CHECK(glob_match(site + "a b/__pycache__/é.*.pyc", bytecode.front()));
}

TEST_CASE_METHOD(PrefixFixture, "the bytecode that pip makes of a script in bin is left out, as by conda-build") {
  use_python();
  install({"bin/tool.py"});
  request.run_python({"-m", "py_compile", prefix / "bin/tool.py"});
  REQUIRE(fs::exists(prefix / "bin/__pycache__"));
  CHECK(bytecode_in(collect()).empty());
}

TEST_CASE_METHOD(PrefixFixture, "bytecode is the same whenever and wherever the script compiled it") {
  use_python();
  const auto build = [&](int hours) {
    const fs::path source = prefix / site / "m.py";
    write_file(source, "x = y in {'a', 'b', 'c', 'd'}");
    fs::last_write_time(source, fs::last_write_time(source) - std::chrono::hours(hours));
    request.run_python({"-m", "py_compile", source});
    return read_file(root / bytecode_in(collect()).at(0));
  };
  const std::string first = build(1);
  CHECK(first == build(2));
  CHECK_FALSE(first.contains(prefix.native()));
}

TEST_CASE_METHOD(PrefixFixture, "an entry point runs its function under the prefix's Python") {
  write_file(prefix / "tool.py", "class Main:\n    run = staticmethod(lambda: 7)\n");
  rules.entry_points = {"my-tool=tool:Main.run"};
  collect();
  CHECK(read_file(root / "bin/my-tool").starts_with("#!" + placeholder + "/bin/python\n"));
  CHECK(entry("bin/my-tool").prefix == payload::PrefixMode::text);
  CHECK(run({.arguments = {"python3", root / "bin/my-tool"}, .extra_environment = {{"PYTHONPATH", root}}}).status == 7);

  rules.entry_points = {"../up = tool:main"};
  CHECK_THAT(message_of([&] { collect(); }), ContainsSubstring("is no entry point"));
}

TEST_CASE_METHOD(PrefixFixture, "scripts in bin get the prefix's Python and the execute bit") {
  write_files(prefix, {{"bin/a", "#!/usr/bin/python -u\npass\n"}, {"bin/b", "#!/bin/sh\n"}});
  collect();
  CHECK(read_file(root / "bin/a") == "#!" + placeholder + "/bin/python -u\npass\n");
  CHECK((fs::status(root / "bin/b").permissions() & fs::perms::owner_exec) != fs::perms::none);
  CHECK((fs::status(prefix / "bin/b").permissions() & fs::perms::owner_exec) == fs::perms::none);
}

TEST_CASE_METHOD(PrefixFixture, "noarch and abi3 packages leave bytecode and entry points to the installer") {
  use_python();
  install({site + "m.py", site + "__pycache__/m.cpython-312.pyc", site + "m-1.dist-info/INSTALLER", "bin/entry",
           "bin/script", "share/data"});
  link("share/module", placeholder + "/" + site + "m.py");
  rules.entry_points = {"entry = m:main"};
  const Strings expected{"python-scripts/script", "share/data", "share/module", "site-packages/m-1.dist-info/INSTALLER",
                         "site-packages/m.py"};
  rules.python_version_independent = true;
  CHECK(collect() == expected);
  rules.python_version_independent = false;
  rules.noarch = "python";
  CHECK(collect() == expected);
  CHECK(read_file(root / "share/module") == "x = 1\n");
  CHECK(read_file(root / "site-packages/m-1.dist-info/INSTALLER") == "conda");
}

TEST_CASE_METHOD(PrefixFixture, "an egg is spread out, or kept with a .pth file") {
  const std::string egg = site + "m-1-py3.12.egg";
  install({egg + "/EGG-INFO/PKG-INFO", egg + "/m/a.py", site + "easy-install.pth"});
  CHECK(collect() == Strings{egg + "-info/PKG-INFO", site + "m/a.py"});
  rules.preserve_egg_dir = true;
  CHECK(collect() == Strings{egg + "/EGG-INFO/PKG-INFO", egg + "/m/a.py", site + "m.pth"});
  CHECK(read_file(root / site / "m.pth") == "./m-1-py3.12.egg\n");
}
