"""Each way to install pkgbuild gives a program that does the main job once the checkout is gone."""

import json
import shutil

import pytest
from harness import DEV_DIR, ROOT, conda_install, run


def assert_works_without(checkout, prefix, pkgbuild):
    """Builds, tests and publishes the CUDA example, where an empty folder hides the checkout."""
    recipe = shutil.copytree(ROOT / "recipes/saxpy", pkgbuild.folder / "saxpy")
    hide = 'mount -t tmpfs none "$0" && exec "$@"'
    program = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, checkout, prefix / "bin/pkgbuild"]

    def installed(*arguments):
        variables = pkgbuild.env | {"PATH": "/usr/bin:/bin"}
        return json.loads(run(*program, *arguments, "--json", env=variables, cwd=pkgbuild.folder).stdout)

    assert installed("doctor")["ok"]
    (job,) = installed("--cuda", "12.6", "--arch", "9.0", "--runner", "sandbox", "--no-cache", recipe)
    (package,) = [artifact["file"] for artifact in job["artifacts"]]
    assert job["status"] == "built" and installed("audit", package, "--gpu", "H100")["prediction"]["runs"]
    assert [file["outcome"] for file in installed("upload", "--to", "./channel", package)] == ["uploaded"]
    script = installed("completion", "bash")["script"]
    assert (prefix / "share/bash-completion/completions/pkgbuild").read_text() == script


def test_cmake_install(pkgbuild, tmp_path):
    prefix = tmp_path / "my prøgrams"
    run(DEV_DIR / "toolchain/bin/cmake", "--install", ROOT / "build", "--prefix", prefix)
    assert_works_without(ROOT, prefix, pkgbuild)


@pytest.mark.slow
def test_dev_install_in_a_clone_of_a_git_url(pkgbuild, tmp_path):
    clone = (tmp_path / "clone").resolve()
    run("git", "clone", ROOT.as_uri(), clone)
    run(clone / "dev", "install", tmp_path / "prefix")
    assert_works_without(clone, tmp_path / "prefix", pkgbuild)


@pytest.mark.slow
def test_the_conda_package_that_it_builds_of_itself(pkgbuild, tmp_path):
    pkgbuild("--format", "conda", "--output-folder", tmp_path / "own", ROOT / "recipes/pkgbuild")
    prefix = conda_install("micromamba", tmp_path / "environment", (tmp_path / "own").as_uri(), "pkgbuild")
    assert str(DEV_DIR).encode() not in (prefix / "bin/pkgbuild").read_bytes()
    assert_works_without(ROOT, prefix, pkgbuild)
