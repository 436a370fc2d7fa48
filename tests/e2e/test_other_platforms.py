"""What a Linux machine can do for Windows and macOS."""

import pytest
from harness import ROOT, write_files
from nightly_project import Project, by_id, recipe

PROJECT = "[project]\nname = 'kernels'\nversion = '1.0'\n"


def test_a_plan_renders_windows_cells_and_builds_the_others(pkgbuild):
    project = Project(pkgbuild)
    project.commit({"app/meta.yaml": recipe("app", requirements={"host": ["lib"]})})
    project.write_plan(recipes=["app", "lib"], matrix={"target_platform": ["win-64", "linux-64"], "colour": ["red"]})
    report = project.run()
    for cell in report["cells"]:
        is_windows = cell["axes"]["target_platform"] == "win-64"
        assert cell["status"] == ("skipped" if is_windows else "built")
        assert ("needs a Windows builder" in cell["reason"]) == is_windows
    assert project.started() == ["lib-red", "app-red"]


def test_a_python_projects_windows_cells_do_not_stand_on_its_linux_cells(pkgbuild):
    project = Project(pkgbuild)
    project.commit({"kernels/pyproject.toml": PROJECT})
    matrix = {"target_platform": ["linux-64", "win-64"], "cuda": ["12.6"], "arch": ["8.0", "9.0+PTX"]}
    project.write_plan(recipes=["kernels"], matrix=matrix, via_sdist=True)
    report = project.run("--only", "target_platform=win-64")
    assert list(by_id(report).values()) == ["skipped"] * 2
    assert all("needs a Windows builder" in reason for reason in by_id(report, "reason").values())


def test_a_plans_unknown_platform_is_refused_at_its_line(pkgbuild):
    project = Project(pkgbuild)
    project.write_plan(matrix={"target_platform": ["windows"]})
    assert "night.yaml:5:" in pkgbuild("nightly", project.plan, status=2).stderr


@pytest.mark.parametrize("source", ["recipes/saxpy", "recipes/staged/smooth", "project"])
@pytest.mark.parametrize(("platform", "compiler"), [("win-64", "vs2022"), ("linux-aarch64", "gxx")])
def test_a_toolkit_brings_the_target_platforms_compilers(pkgbuild, tmp_path, source, platform, compiler):
    path = write_files(tmp_path / source, {"pyproject.toml": PROJECT}) if source == "project" else ROOT / source
    [output] = pkgbuild.json("render", "--cuda", "12.6", "--target-platform", platform, path)
    assert pkgbuild.json("render", "--cuda", "12.6", "--variants", f"target_platform: {platform}", path) == [output]
    names = [spec.split()[0] for spec in output["requirements"]["build"]]
    assert {f"{compiler}_{platform}", f"cuda-nvcc_{platform}"} <= set(names)
    assert not [name for name in names if name.endswith("_linux-64")]
