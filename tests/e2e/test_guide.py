"""The guide's commands print what it shows."""

import re
import shutil

import images
import pytest
from anaconda_stand_in import OWNER
from harness import PROGRAM, ROOT, run
from nightly_project import commit, git
from pages import FENCE

pytest_plugins = ["channel_servers", "destinations"]

SECTIONS = dict(part.split("\n", 1) for part in re.split(r"(?m)^## ", (ROOT / "docs/guide.md").read_text())[1:])
WITH_SAXPY = ["A first package", "Smaller downloads", '"No kernel image is available"']
NIGHTLY = "A nightly to anaconda.org or GitHub"
DEADLINE = "A build that is too long or too large"
WHEELS = ["A wheel of my torch extension", "Someone else's project"]
CROSS = "Windows and Arm"


def blocks(text, language):
    return "".join(code for kind, code in FENCE.findall(text) if kind == language)


def follow(text, pkgbuild):
    """Runs the commands of a section. In the output that it shows, `…` stands for any text."""
    if not (pkgbuild.folder / "recipes").exists():
        shutil.copytree(ROOT / "recipes", pkgbuild.folder / "recipes")
    variables = pkgbuild.env | {"PATH": f"{PROGRAM.parent}:{pkgbuild.env['PATH']}"}
    examples = [example.splitlines() for example in re.split(r"(?m)^\$ ", blocks(text, "console"))[1:]]
    assert examples
    for command, *shown in examples:
        assert shown, f"{command} has no output"
        printed = run("bash", "-c", f"exec 2>&1; {command}", env=variables, cwd=pkgbuild.folder).stdout
        # A package that another test has built is restored.
        for line in (line for line in shown if not line.startswith("Building")):
            pattern = " +".join(".*".join(map(re.escape, word.split("…"))) for word in line.split())
            assert re.search(f"(?m)^ *{pattern}$", printed), f"{line}\n{printed}"


def test_every_section_is_followed_by_a_test():
    assert set(SECTIONS) == {*WITH_SAXPY, NIGHTLY, DEADLINE, *WHEELS, CROSS}


def test_the_first_package_is_built_sliced_and_audited(pkgbuild):
    for title in WITH_SAXPY:
        follow(SECTIONS[title], pkgbuild)


def test_the_nightly_is_planned_and_scheduled(to_anaconda, publisher, tmp_path):
    text = SECTIONS[NIGHTLY].replace("my-team", OWNER)
    shutil.copytree(ROOT / "recipes", tmp_path / "recipes")
    commit(tmp_path, {"plan.yaml": blocks(text, "yaml")})
    git(tmp_path, "add", "recipes")
    git(tmp_path, "commit", "--message=recipes")
    git(tmp_path, "tag", "v1.0.0")
    follow(text, publisher)


def test_the_deadline_stops_a_build(pkgbuild, tmp_path):
    # With nothing cached, the build is sure to outlast it.
    pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(tmp_path / "cache")
    follow(SECTIONS[DEADLINE], pkgbuild)


@pytest.mark.slow
@pytest.mark.parametrize("title", WHEELS)
def test_the_wheel_is_built(pkgbuild, title):
    follow(SECTIONS[title], pkgbuild)


@pytest.mark.slow
def test_the_wheels_for_windows_and_arm_are_built(pkgbuild):
    pkgbuild.env["PKGBUILD_WINE_IMAGE"] = images.wine_image()
    follow(SECTIONS[CROSS], pkgbuild)
