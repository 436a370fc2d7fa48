"""Each way to install pkgbuild gives a program that does the main job once the checkout is gone."""

import json
import os
import platform
import shlex
import shutil
import ssl
import sys

import pytest
from bare_system import BUNDLE, image_with, network_options, run_as_user
from harness import DEV_DIR, PEERS, ROOT, conda_install, exclusively, run, write_files
from nightly_project import commit

TOOLCHAIN = DEV_DIR / "toolchain"


def assert_works_without(hidden, prefix, pkgbuild):
    """Builds, tests and publishes the CUDA example, where empty folders take the place of the `hidden` ones."""
    recipe = shutil.copytree(ROOT / "recipes/saxpy", pkgbuild.folder / "saxpy")
    hide = "".join(f"mount -t tmpfs none {shlex.quote(str(folder))} && " for folder in hidden) + 'exec "$@"'
    program = ["unshare", "--map-root-user", "--mount", "sh", "-c", hide, "sh", prefix / "bin/pkgbuild"]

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


def test_cmake_install_gives_the_program_and_a_library_for_other_programs(tmp_path):
    prefix = tmp_path / "my prøgrams"
    run(TOOLCHAIN / "bin/cmake", "--install", ROOT / "build", "--prefix", prefix)
    assert "12.6" in run(prefix / "bin/pkgbuild", "toolchains").stdout
    project = """
        cmake_minimum_required(VERSION 3.28)
        project(outside C CXX)
        set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
        find_package(pkgbuild 0.1 CONFIG REQUIRED)
        add_executable(outside main.cpp)
        target_link_libraries(outside PRIVATE pkgbuild::pkgbuild)
    """
    program = """
        #include <pkgbuild/nightly/versions.hpp>
        int main() { return puts(pkgbuild::nightly::nightly_version({"1.4.2"}, {}, 0).c_str()) < 0; }
    """
    write_files(tmp_path, {"CMakeLists.txt": project, "main.cpp": program})
    compilers = f"{TOOLCHAIN}/bin/{platform.machine()}-conda-linux-gnu"
    options = [f"-DCMAKE_PREFIX_PATH={prefix};{TOOLCHAIN}", f"-DCMAKE_CXX_COMPILER={compilers}-g++"]
    options += [f"-DCMAKE_C_COMPILER={compilers}-gcc", "-DCMAKE_LINKER_TYPE=MOLD"]
    run(TOOLCHAIN / "bin/cmake", "-S", tmp_path, "-B", tmp_path / "build", "-G", "Ninja", *options)
    run(TOOLCHAIN / "bin/cmake", "--build", tmp_path / "build")
    assert run(tmp_path / "build/outside").stdout == "1.4.3.dev19700101000000\n"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The archive and the wheel, which the workers of one run share."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "dist"
    with exclusively("dist"):
        if not folder.exists():
            run(sys.executable, ROOT / "release/dist.py", ROOT / "build", TOOLCHAIN, folder)
    return *folder.glob("pkgbuild-*.tar.gz"), *folder.glob("pkgbuild_cli-*.whl")


def test_the_action_installs_an_archive_that_builds_the_example(pkgbuild, tmp_path, dist):
    assert dist[0].stat().st_size < 60e6
    folder = tmp_path / "my prøgrams"
    folder.mkdir()
    files = {name: str(tmp_path / name) for name in ("GITHUB_PATH", "GITHUB_ENV", "GITHUB_OUTPUT")}
    variables = files | {"PATH": "/usr/bin:/bin", "RUNNER_TEMP": str(folder), "ARCHIVE": dist[0].as_uri()}
    for step in ("find", "install"):
        run(ROOT / "release/action.sh", step, env=variables)
    assert (tmp_path / "GITHUB_PATH").read_text() == f"{folder}/pkgbuild/bin\n"
    assert_works_without([ROOT, TOOLCHAIN], folder / "pkgbuild", pkgbuild)
    assert all(any(each.glob("licenses/*")) for each in (folder / "pkgbuild/share/licenses").glob("*/"))
    assert (folder / "pkgbuild/share/licenses/git").is_dir()


def test_the_archive_builds_from_git_as_an_ordinary_user_of_a_bare_system(tmp_path, dist):
    commit(tmp_path / "source", {"data": "one"})
    meta = "package: {name: demo, version: 1}\nsource: {git_url: ../source}\nbuild: {script: cp data $PREFIX}"
    write_files(tmp_path, {"recipe/meta.yaml": meta})
    shutil.copy(dist[0], tmp_path)
    script = """
        tar xf pkgbuild-*.tar.gz
        if command -v git; then exit 1; fi
        pkgbuild-*/bin/pkgbuild --override-channels --format tar.bz2,conda recipe
    """
    built = run_as_user(script, tmp_path).stdout.split()
    assert [os.path.basename(file) for file in built] == ["demo-1-0.tar.bz2", "demo-1-0.conda"]


def test_a_user_without_a_home_folder_is_told_what_to_set(tmp_path, dist):
    shutil.copy(dist[0], tmp_path)
    write_files(tmp_path, {"recipe/meta.yaml": "package: {name: demo, version: 1}"})
    script = """
        tar xf pkgbuild-*.tar.gz
        HOME=/ pkgbuild-*/bin/pkgbuild recipe || HOME=/ pkgbuild-*/bin/pkgbuild doctor ||
            env -u HOME pkgbuild-*/bin/pkgbuild cache
    """
    done = run_as_user(script, tmp_path, status=2)
    assert "point PKGBUILD_CACHE_DIR at" in done.stdout and "set HOME" in done.stderr
    assert "cannot make the cache folder /.cache/pkgbuild" in done.stderr


def test_a_system_without_certificates_gets_those_of_the_archive(tmp_path, dist):
    """A site's own bundle takes the place of the public one, since its network may need it."""
    run("tar", "xf", dist[0], "-C", tmp_path)
    (carried,) = tmp_path.glob("pkgbuild-*/share/pkgbuild/cacert.pem")
    assert carried.read_text().count("BEGIN CERTIFICATE") > 100
    shutil.copy(ssl.get_default_verify_paths().cafile, carried)
    options = [option for option in network_options() if BUNDLE not in option]
    script = f"test ! -e {BUNDLE}\npkgbuild-*/bin/pkgbuild doctor --cuda 12.6 --json || true"
    checks = json.loads(run_as_user(script, tmp_path, options=options).stdout)["checks"]
    assert [check["status"] for check in checks if check["name"] == "channels"] == ["ok"]


def assert_builds_saxpy_on_a_bare_system(folder, install, program, image=None):
    """The commands of `install` see the files of `folder`."""
    shutil.copytree(ROOT / "recipes/saxpy", folder / "saxpy")
    script = f"""
        ({install}) >&2
        {program} --cuda 12.6 saxpy >&2
        {program} audit dist/linux-64/saxpy-1.0.0-cuda126_*.tar.bz2 --gpu H100 --json
    """
    report = json.loads(run_as_user(script, folder, image, network_options()).stdout)
    assert (report["ok"], report["label"], report["prediction"]["runs"]) == (True, "CUDA 12.6", True)


@pytest.mark.slow
def test_the_archive_builds_saxpy_on_a_bare_system(tmp_path, dist):
    shutil.copy(dist[0], tmp_path)
    assert_builds_saxpy_on_a_bare_system(tmp_path, "tar xf pkgbuild-*.tar.gz", "pkgbuild-*/bin/pkgbuild")


@pytest.mark.slow
def test_the_wheel_from_pip_builds_saxpy_on_a_bare_system(tmp_path, dist):
    shutil.copy(dist[1], tmp_path)
    install = "python3 -m venv venv && venv/bin/pip install --no-index pkgbuild_cli-*.whl"
    assert_builds_saxpy_on_a_bare_system(tmp_path, install, "venv/bin/pkgbuild", image_with("python3-venv"))


@pytest.mark.slow
def test_the_wheel_in_uvx_builds_saxpy_on_a_bare_system(tmp_path, dist):
    shutil.copy(dist[1], tmp_path)
    install = f"python3 -m venv venv && venv/bin/pip install --cert {BUNDLE} uv"
    program = "venv/bin/uvx --no-index --from pkgbuild_cli-*.whl pkgbuild"
    assert_builds_saxpy_on_a_bare_system(tmp_path, install, program, image_with("python3-venv"))


@pytest.mark.slow
def test_pip_install_of_a_git_url_builds_saxpy_on_a_bare_system(tmp_path):
    """There is no conda either, so py-rattler makes the compiler's environment."""
    run("git", "clone", "--bare", ROOT.as_uri(), tmp_path / "pkgbuild.git")
    install = f"""
        python3 -m venv venv
        PIP_CERT={BUNDLE} venv/bin/pip install git+file://$HOME/pkgbuild.git
        rm -rf pkgbuild.git .cache
    """
    assert_builds_saxpy_on_a_bare_system(tmp_path, install, "venv/bin/pkgbuild", image_with("git", "python3-venv"))


def test_uvx_and_pip_run_the_wheel(pkgbuild, tmp_path, dist):
    uv = [PEERS / "uv", "tool", "run", "--no-cache", "--offline", "--python", sys.executable, "--from", dist[1]]
    assert run(*uv, "pkgbuild", "--version").stdout == pkgbuild("--version").stdout
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path / "site", dist[1])
    variables = pkgbuild.env | {"PYTHONPATH": str(tmp_path / "site")}
    checks = json.loads(run(tmp_path / "site/bin/pkgbuild", "doctor", "--json", env=variables).stdout)["checks"]
    assert {check["name"]: check["status"] for check in checks if check["name"] in ("programs", "sandbox")} == {
        "programs": "ok",
        "sandbox": "ok",
    }


def test_the_release_workflow_and_the_action_pass_actionlint(tmp_path):
    shutil.copytree(ROOT / ".github", tmp_path / ".github")
    shutil.copy(ROOT / "action.yml", tmp_path)
    run("git", "init", tmp_path)
    run(PEERS / "actionlint", cwd=tmp_path)


@pytest.mark.slow
def test_dev_install_in_a_clone_of_a_git_url(pkgbuild, tmp_path):
    clone = (tmp_path / "clone").resolve()
    run("git", "clone", ROOT.as_uri(), clone)
    run(clone / "dev", "install", tmp_path / "prefix")
    assert_works_without([clone], tmp_path / "prefix", pkgbuild)


@pytest.mark.slow
def test_the_conda_package_that_it_builds_of_itself(pkgbuild, tmp_path):
    pkgbuild("--format", "conda", "--output-folder", tmp_path / "own", ROOT / "recipes/pkgbuild")
    prefix = conda_install("micromamba", tmp_path / "environment", (tmp_path / "own").as_uri(), "pkgbuild")
    assert str(DEV_DIR).encode() not in (prefix / "bin/pkgbuild").read_bytes()
    assert_works_without([ROOT], prefix, pkgbuild)
