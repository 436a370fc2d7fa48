"""recipe.yaml, built by pkgbuild and compared with rattler-build."""

import json

import pytest
from harness import PEERS, index_of, members, run, write_files

RATTLER_BUILD = PEERS / "rattler-build"
CHANNEL = ["--channel", "conda-forge"]

STAGED = """
    context:
      version: 1.10
    recipe:
      name: parts
      version: ${{ version }}
    source:
      path: src
      patches: [fix.patch]
    build:
      number: 2
    outputs:
      - staging:
          name: everything
        requirements:
          host: [zlib]
        build:
          script:
            - mkdir -p ${{ PREFIX }}/share/parts ${{ PREFIX }}/include
            - cp data.txt "$PREFIX/share/parts"
            - echo "$RANDOM$RANDOM" | tee "$PREFIX/share/parts/run" "$PREFIX/include/run"
      - package:
          name: parts-data
        inherit: everything
        build:
          files: [share/]
        tests:
          - package_contents:
              files:
                exists: [share/parts/data.txt]
                not_exists: [include/*]
          - script:
              - cmp expected.txt "$PREFIX/share/parts/data.txt"
            files:
              recipe: [expected.txt]
      - package:
          name: parts-headers
        inherit:
          from: everything
          run_exports: false
        build:
          files: [include/]
        requirements:
          run:
            - ${{ pin_subpackage('parts-data', exact=True) }}
"""

VARIED = """
    recipe:
      version: 1.2.3
    outputs:
      - package:
          name: core
        build:
          string: ${{ "mpi" if mpi else "serial" }}_h${{ hash }}_${{ build_number }}
        requirements:
          build:
            - ${{ compiler('cxx') }}
          host:
            - if: mpi
              then: open-mpi
          run:
            - __glibc >=2.17
      - package:
          name: bindings
        build:
          skip: match(python, "<3.11")
        requirements:
          host:
            - python
            - numpy
            - ${{ pin_subpackage('core', exact=True) }}
      - package:
          name: tools
        build:
          noarch: python
        requirements:
          host: [python]
"""

VARIANTS = """
    python: ["3.10", 3.11.* *_cpython, "3.12"]
    numpy: ["1.26", "1.26", 2]
    zip_keys: [[python, numpy]]
    mpi: [true, false]
    open-mpi: [4, "5"]
    cxx_compiler_version:
      - if: linux
        then: 13
        else: 19
"""


@pytest.mark.parametrize("platform", ["linux-64", "osx-arm64", "win-64"])
def test_build_strings_are_those_of_rattler_build(pkgbuild, tmp_path, platform):
    recipe = write_files(tmp_path / "r", {"recipe.yaml": VARIED, "variants.yaml": VARIANTS})
    target = ["--target-platform", platform]
    rendered = run(RATTLER_BUILD, "build", "--render-only", "--recipe", recipe, *target, cwd=tmp_path).stdout
    theirs = {(each["recipe"]["package"]["name"], each["recipe"]["build"]["string"]) for each in json.loads(rendered)}
    ours = [(each["name"], each["build"]) for each in pkgbuild.json("render", recipe, *target)]
    assert sorted(ours) == sorted(theirs)
    assert len(ours) == 10


def test_a_staging_output_is_built_once_and_split(pkgbuild, tmp_path):
    patch = "--- a/data.txt\n+++ b/data.txt\n@@ -1 +1 @@\n-old\n+new\n"
    files = {"recipe.yaml": STAGED, "src/data.txt": "old\n", "expected.txt": "new\n", "fix.patch": patch}
    data, headers = pkgbuild.build(write_files(tmp_path / "r", files))

    assert members(data)["share/parts/run"] == members(headers)["include/run"]
    assert [name for name in members(headers) if not name.startswith("info/")] == ["include/run"]
    assert [spec.split()[0] for spec in index_of(data)["depends"]] == ["libzlib"]
    assert index_of(headers)["depends"] == [f"parts-data ==1.10 {index_of(data)['build']}"]
    assert b"finalized_dependencies" in members(data)["info/recipe/rendered_recipe.yaml"]
    assert "all tests passed" in run(RATTLER_BUILD, "test", "--package-file", data, *CHANNEL, cwd=tmp_path).stderr


def test_a_filter_picks_among_an_archives_files(pkgbuild, tmp_path):
    write_files(tmp_path, {"top/clang/a": "", "top/clang/b.o": "", "top/lld/deep/c": ""})
    run("tar", "czf", "all.tar.gz", "top", cwd=tmp_path)
    text = f"""
        package: {{name: x, version: 1}}
        source:
          url: {(tmp_path / "all.tar.gz").as_uri()}
          filter: {{include: [clang/*], exclude: ["*.o"]}}
        build:
          script: find . -mindepth 1 > "$PREFIX/found"
    """
    [package] = pkgbuild.build(write_files(tmp_path / "r", {"recipe.yaml": text}))
    assert members(package)["found"].split() == [b"./clang", b"./clang/a"]


def module_recipe(folder, tests):
    text = f"""
        package: {{name: module, version: 1}}
        build:
          noarch: python
          script:
            interpreter: python
            content: open("${{{{ SP_DIR }}}}/module.py", "w").write("answer = 42")
        requirements: {{host: [python 3.12.*], run: [python 3.12.*]}}
        tests: {tests}
    """
    return write_files(folder, {"recipe.yaml": text})


def test_python_perl_and_script_tests_run(pkgbuild, tmp_path):
    script = "{script: {interpreter: python, env: {A: '42'}, content: \"import module, os; assert str(module.answer) == os.environ['A']\"}}"  # noqa: E501
    tests = f"[{{python: {{imports: [module]}}}}, {{perl: {{uses: [strict]}}}}, {script}]"
    [package] = pkgbuild.build(module_recipe(tmp_path / "r", tests))
    assert members(package)["site-packages/module.py"] == b"answer = 42"


@pytest.mark.parametrize(
    ("test", "complaint"),
    [
        ("python: {imports: [absent]}", "absent"),
        ("perl: {uses: [Absent]}", "Absent"),
        ("package_contents: {site_packages: [absent]}", "no file matches"),
        ("script: [echo went wrong, 'false', 'true']", "went wrong"),
    ],
)
def test_each_kind_of_test_can_fail_the_build(pkgbuild, tmp_path, test, complaint):
    assert complaint in pkgbuild(module_recipe(tmp_path / "r", f"[{{{test}}}]"), status=1).stderr
    assert not list(tmp_path.glob("dist/noarch/module-*"))


def test_a_downstream_package_is_tested_against_the_new_one(pkgbuild, tmp_path):
    def base(version, tests):
        script = f'mkdir "$PREFIX/share" && echo {version} > "$PREFIX/share/base"'
        text = f"package: {{name: pkgbuild-base, version: {version}}}\nbuild:\n  script: {script}\ntests: {tests}"
        return write_files(tmp_path / f"base{version}", {"recipe.yaml": text})

    user = """
        package: {name: pkgbuild-user, version: 1}
        requirements: {run: [pkgbuild-base]}
        tests: [{script: 'grep -v 3 "$PREFIX/share/base"'}]
    """
    pkgbuild.build(base(1, "[]"), write_files(tmp_path / "user", {"recipe.yaml": user}))
    pkgbuild.build(base(2, "[{downstream: pkgbuild-user}]"))
    assert "pkgbuild-user" in pkgbuild(base(3, "[{downstream: pkgbuild-user}]"), status=1).stderr


def test_conda_build_runs_the_tests_of_our_package(pkgbuild, tmp_path):
    text = """
        package: {name: pkgbuild-tested, version: 1}
        build:
          script: mkdir "$PREFIX/share" && echo hello > "$PREFIX/share/greeting"
        test:
          files: [expected.txt]
          commands:
            - cmp expected.txt "$PREFIX/share/greeting" && echo "the test ran $((6 * 7))"
    """
    [package] = pkgbuild.build(write_files(tmp_path / "r", {"meta.yaml": text, "expected.txt": "hello\n"}))
    options = ["--croot", tmp_path / "croot", "--override-channels", "--channel", tmp_path / "dist"]
    assert "the test ran 42" in run(PEERS / "conda-build", "--test", package, *options).stdout


CHAIN = """
    recipe: {version: 1}
    outputs:
      - staging: {name: first}
        build: {script: 'echo first > made; touch "$PREFIX/first" "$PREFIX/scrap"'}
        requirements: {host: [zlib]}
      - staging: {name: second}
        inherit: {from: first, run_exports: %s}
        build: {script: 'cp made "$PREFIX/second"; rm "$PREFIX/scrap"'}
      - package: {name: base}
        inherit: second
        build: {script: 'echo "$PKG_NAME" > "$PREFIX/base"'}
        requirements: {host: [bzip2]}
      - package: {name: heir}
        inherit: base
        build: {script: 'cat "$PREFIX/second" "$PREFIX/base" > "$PREFIX/heir"'}
"""


@pytest.mark.parametrize(("run_exports", "depends"), [("true", ["bzip2", "libzlib"]), ("false", ["bzip2"])])
def test_files_and_run_exports_pass_down_a_chain_of_outputs(pkgbuild, tmp_path, run_exports, depends):
    _, heir = pkgbuild.build(write_files(tmp_path / "r", {"recipe.yaml": CHAIN % run_exports}))
    assert sorted(name for name in members(heir) if not name.startswith("info/")) == ["base", "first", "heir", "second"]
    assert members(heir)["heir"] == b"first\nbase\n"
    assert sorted(spec.split()[0] for spec in index_of(heir)["depends"]) == depends
    pkgbuild("rebuild", heir)
