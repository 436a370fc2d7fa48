"""`pkgbuild rebuild` builds a package from its lock and compares the bytes."""

import json
import shutil

import pytest
from harness import ROOT, members, run, write_files

GIT = ["git", "-c", "user.name=Test", "-c", "user.email=test@localhost"]


def test_a_cuda_package_is_rebuilt_from_itself_alone(pkgbuild, tmp_path):
    files = {
        "meta.yaml": "package: {name: alone, version: 1}\nsource: {path: src}",
        "build.sh": "mkdir -p $PREFIX/lib; nvcc $NVCC_GENCODE -c k.cu; $AR rcD $PREFIX/lib/libk.a k.o",
        "src/k.cu": "__global__ void fill(int* out) { *out = 7; }",
    }
    flags = ["--cuda", "12.6", "--arch", "8.0", "--format", "conda", "--compression-level", "3"]
    (package,) = pkgbuild.build(*flags, write_files(tmp_path / "recipe", files))
    shutil.rmtree(tmp_path / "recipe")
    assert "the same bytes" in pkgbuild("rebuild", package).stdout


@pytest.mark.parametrize("name", ["meta.yaml", "recipe.yaml"])
def test_locked_dependencies_variant_and_commit_win_over_newer_ones(pkgbuild, tmp_path, name):
    def publish_tool(version):
        text = f"package: {{name: tool, version: {version}}}\nbuild: {{script: echo {version} > $PREFIX/tool}}"
        pkgbuild(write_files(tmp_path / "tool", {"meta.yaml": text}))
        write_files(tmp_path / "repository", {"data": str(version)})
        for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "A commit"]):
            run(*GIT, *command, cwd=tmp_path / "repository")

    mark, git = ("", "git_url") if name == "meta.yaml" else ("$", "git")
    text = f"""
        package: {{name: user, version: 1}}
        source:
          {git}: {tmp_path}/repository
        requirements: {{host: [tool]}}
        build:
          script: cat $PREFIX/tool data > $PREFIX/{mark}{{{{ colour }}}}
    """
    publish_tool(1)
    recipe = write_files(tmp_path / "user", {name: text})
    _, green = pkgbuild.build("--variants", "{colour: [blue, green]}", recipe)
    assert members(green)["green"] == b"1\n1"
    publish_tool(2)
    assert pkgbuild.json("rebuild", green)["identical"]


def test_one_of_several_outputs_is_rebuilt_with_its_siblings(pkgbuild, tmp_path):
    text = """
        package: {name: both, version: 1}
        outputs:
          - name: first
            script: first.sh
          - name: second
            script: second.sh
            requirements:
              host: [{{ pin_subpackage('first', exact=True) }}]
    """
    files = {"meta.yaml": text, "first.sh": "echo 1 > $PREFIX/first", "second.sh": "cp $PREFIX/first $PREFIX/second"}
    packages = pkgbuild.build(write_files(tmp_path / "recipe", files))
    second = shutil.move(next(each for each in packages if each.name.startswith("second")), tmp_path)
    shutil.rmtree(tmp_path / "dist")
    assert pkgbuild.json("rebuild", second)["identical"]


def test_files_that_do_not_repeat_are_named(pkgbuild, tmp_path):
    script = "touch $PREFIX/steady; date +%N > $PREFIX/time"
    recipe = write_files(tmp_path / "r", {"meta.yaml": "package: {name: clock, version: 1}", "build.sh": script})
    (package,) = pkgbuild.build(recipe)
    result = pkgbuild.json("rebuild", package, status=1)
    assert [each["path"] for each in result["differences"]] == ["info/paths.json", "time"]
    assert members(tmp_path / result["rebuilt"])["time"] != members(package)["time"]


def test_sources_that_a_package_does_not_carry_are_asked_for(pkgbuild, tmp_path):
    files = {"r/meta.yaml": "package: {name: far, version: 1}\nsource: {path: ../src}", "r/build.sh": "cp data $PREFIX"}
    (package,) = pkgbuild.build(write_files(tmp_path, files | {"src/data": "far"}) / "r")
    assert "--recipe" in pkgbuild("rebuild", package, status=2).stderr
    assert pkgbuild.json("rebuild", package, "--recipe", "r")["identical"]

    unpacked = write_files(tmp_path / "later", {"info/index.json": members(package)["info/index.json"].decode()})
    pkgbuild("pack", unpacked, "-o", package.name)
    assert "has no lock" in pkgbuild("rebuild", package.name, status=2).stderr
    write_files(unpacked, {"info/pkgbuild/lock.json": json.dumps({"format": 2})})
    pkgbuild("pack", unpacked, "-o", package.name)
    assert "lock of format 2" in pkgbuild("rebuild", package.name, status=2).stderr


@pytest.mark.slow
def test_a_cuda_wheel_is_rebuilt_from_a_copy_of_its_project(pkgbuild, tmp_path):
    one, other = (shutil.copytree(ROOT / "recipes/cuda-extension", tmp_path / name) for name in ("one", "the other"))
    (wheel,) = pkgbuild.build("--cuda", "12.6", "--arch", "8.0", "--python", "3.12", "--no-test", one)
    assert "--recipe" in pkgbuild("rebuild", wheel, status=2).stderr
    assert pkgbuild.json("rebuild", wheel, "--recipe", other, "--env", "MAX_JOBS=1")["identical"]
