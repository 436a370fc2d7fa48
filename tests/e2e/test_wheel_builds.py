"""Wheels from Python projects and recipes, without a GPU toolkit."""

import base64
import functools
import http.server
import shutil
import threading

import pytest
from harness import PEERS, index_of, members, run, write_files
from wheels import MODULE, auditwheel_platform, call, metadata_of, platforms, pure_wheel, torch_wheel, unzip

SETUPTOOLS = '[build-system]\nrequires = ["setuptools>=70.1"]\nbuild-backend = "setuptools.build_meta"\n'
PROJECT = '[project]\nname = "demo"\nversion = "1.0"\n'
SETUP_PY = "from setuptools import Extension, setup\nsetup(ext_modules=[Extension('demo', ['demo.c'])])\n"

# Each line needs something that gcc 8's libstdc++ lacks, once gcc 13 has compiled it.
ORDINARY_CXX = """
#include <charconv>
#include <filesystem>
#include <future>
#include <iostream>
#include <vector>

extern "C" int answer() {
  std::vector<int> values(std::filesystem::exists("/") ? 4 : 0);
  char text[32];
  *std::to_chars(text, text + 31, 0.5 * values.size()).ptr = 0;
  try {
    std::async(std::launch::async, [] { throw 40; }).get();
  } catch (int thrown) {
    std::cerr << text;
    return thrown + std::stoi(text);
  }
  return 0;
}
"""


def project(folder, settings="", **files):
    pyproject = f"{SETUPTOOLS}{PROJECT}[tool.pkgbuild]\n{settings}"
    return write_files(
        folder / "pro ject é", {"pyproject.toml": pyproject, "setup.py": SETUP_PY, "demo.c": MODULE} | files
    )


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in [folder, *folder.rglob("*")]}


def no_wheels(folder):
    return not list(folder.glob("dist/**/*.whl"))


def test_ordinary_cxx_gives_an_old_manylinux_and_runs_with_an_old_libstdcxx(pkgbuild, tmp_path):
    setup = """
        from setuptools import Extension, setup
        module = Extension("demo", ["demo.cpp"], extra_compile_args=["-std=c++17"])
        setup(name="de" + "mo", version="2." + "0", ext_modules=[module])
    """
    files = {"setup.py": setup, "demo.cpp": MODULE + ORDINARY_CXX}
    folder = write_files(tmp_path / "legacy", files)
    before = snapshot(folder)

    (wheel,) = pkgbuild.build("--manylinux", "2_28", folder)

    assert snapshot(folder) == before
    assert wheel.name.startswith("demo-2.0-cp312-cp312-manylinux")
    assert platforms(wheel) <= auditwheel_platform(wheel, tmp_path)
    options = ["--yes", "--quiet", "--no-deps", "-c", "conda-forge", "--prefix", tmp_path / "old"]
    run(PEERS / "micromamba", "create", *options, "libstdcxx-ng=7")
    (module,) = unzip(wheel, tmp_path / "out").glob("*.so")
    assert call(module, LD_PRELOAD=str(tmp_path / "old/lib/libstdc++.so.6")) == 42


def test_meson_python_gets_the_requirements_that_it_asks_for_late(pkgbuild, tmp_path):
    files = {
        "pyproject.toml": """
            [build-system]
            requires = ["meson-python"]
            build-backend = "mesonpy"
            [project]
            name = "demo"
            dynamic = ["version"]
        """,
        "meson.build": """
            project('demo', 'c', version: run_command('echo', '3.1', check: true).stdout().strip())
            import('python').find_installation(pure: false).extension_module('demo', 'demo.c', install: true)
        """,
        "demo.c": MODULE,
    }
    wheel, package = sorted(
        pkgbuild.build("--cpu", "--format", "wheel,conda", write_files(tmp_path / "meson", files)),
        key=lambda file: file.suffix != ".whl",
    )
    assert wheel.name.startswith("demo-3.1+cpu-")
    assert index_of(package)["version"] == "3.1"
    assert "lib/python3.12/site-packages/demo.cpython-312-x86_64-linux-gnu.so" in members(package)


def test_the_sdist_route_finds_a_file_that_the_sdist_lacks(pkgbuild, tmp_path):
    folder = project(tmp_path, **{"demo.c": '#include "left_out.h"\n' + MODULE, "left_out.h": ""})
    assert "left_out.h" in pkgbuild("--via-sdist", folder, status=1).stderr
    assert no_wheels(tmp_path)

    write_files(folder, {"MANIFEST.in": "include left_out.h"})
    assert len(pkgbuild.build("--via-sdist", folder)) == 1


def test_an_sdist_builds_with_its_settings(pkgbuild, tmp_path):
    settings = 'environment = {CFLAGS = "-DWANTED"}\nconda.host = ["libffi"]\nbundle = ["libffi.so.8"]\n'
    files = {"PKG-INFO": "Name: demo\nVersion: 1.0\n", "demo.c": "#ifdef WANTED\n" + MODULE + "#endif\n"}
    folder = project(tmp_path, settings, **files)
    sdist = shutil.make_archive(str(tmp_path / "demo 1.0"), "gztar", tmp_path, folder.name)
    (wheel,) = pkgbuild.build(sdist)
    assert "demo.libs/libffi.so.8" in members(wheel)


def test_an_undeclared_requirement_is_explained_and_given_on_the_command_line(pkgbuild, tmp_path):
    folder = project(tmp_path, 'test-command = "false"', **{"setup.py": "import six\n" + SETUP_PY})
    errors = pkgbuild(folder, status=1).stderr
    assert "setup.py:1: No module named 'six'" in errors
    assert "--set build-requires=NAME" in errors
    assert "Traceback" not in errors
    settings = ["build-requires=six", "manylinux=2_28", "test-command=test \"$(python -V)\" != 'é'"]
    (wheel,) = pkgbuild.build(*(f"--set={each}" for each in settings), folder)
    assert wheel.name.startswith("demo-1.0-cp312")


def test_skip_existing_goes_by_a_wheels_name(pkgbuild, tmp_path):
    folder = project(tmp_path, **{"demo.c": "#error not to be compiled"})
    write_files(tmp_path / "dist/wheels", {"demo-1.0+cpu-cp312-cp312-manylinux_2_28_x86_64.whl": ""})
    (job,) = pkgbuild.json("build", "--cpu", "--skip-existing", folder)
    assert job["status"] == "skipped"
    assert "not to be compiled" in pkgbuild("--cpu", "--skip-existing", "--no-local-version", folder, status=1).stderr


@pytest.mark.parametrize(("platform", "compilers"), [("linux-aarch64", ["gxx_linux-aarch64 14.*"]), ("win-64", [])])
def test_a_project_gets_the_compiler_of_its_target_platform(pkgbuild, tmp_path, platform, compilers):
    (package,) = pkgbuild.json("render", "--target-platform", platform, project(tmp_path))
    assert [each for each in package["requirements"]["build"] if each.startswith("gxx_")] == compilers


def test_settings_from_the_command_line_join_the_projects_own(pkgbuild, tmp_path):
    folder = project(tmp_path, 'conda.host = ["libffi"]\nconda.build = ["cmake"]')
    (package,) = pkgbuild.json("render", "--set", 'conda.build=["make", "ninja"]', folder)
    assert "libffi" in package["requirements"]["host"]
    assert {"cmake", "make", "ninja"} & set(package["requirements"]["build"]) == {"make", "ninja"}
    assert "build-requires" in pkgbuild("render", "--set", "build-require=x", folder, status=2).stderr
    assert "is not KEY=VALUE" in pkgbuild("render", "--set", "abi3", folder, status=2).stderr


@pytest.mark.slow
def test_abi3_is_built_once_and_free_threading_apart(pkgbuild, tmp_path):
    setup = """
        import sysconfig
        from setuptools import Extension, setup
        limited = not sysconfig.get_config_var("Py_GIL_DISABLED")
        setup(
            ext_modules=[Extension("demo", ["demo.c"], py_limited_api=limited)],
            options={"bdist_wheel": {"py_limited_api": "cp312"}} if limited else {},
        )
    """
    folder = project(tmp_path, "abi3 = true", **{"setup.py": setup})
    wheels = pkgbuild.build("--python", "3.12,3.13,3.13t", folder)
    assert sorted(wheel.name.split("-")[2:4] for wheel in wheels) == [["cp312", "abi3"], ["cp313", "cp313t"]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('bundle = ["libabsent.so"]', "libabsent.so"),
        ("test-command = \"python -c 'import demo; demo.absent'\"", "no attribute 'absent'"),
        # The source tree would provide it.
        ('test-imports = ["setup"]', "No module named 'setup'"),
    ],
)
def test_a_failed_repair_or_test_leaves_no_wheel(pkgbuild, tmp_path, settings, cause):
    assert cause in pkgbuild(project(tmp_path, settings), status=1).stderr
    assert no_wheels(tmp_path)


def test_one_compile_gives_a_recipe_a_conda_package_and_a_wheel(pkgbuild, tmp_path):
    files = {
        "meta.yaml": """
            package: {name: demo-gpu, version: "1.5"}
            source: {path: src}
            build:
              script:
                - echo 'int value(void) { return 42; }' | $CC -shared -fPIC -x c - -o $PREFIX/lib/libvalue.so
                - $PYTHON -m pip install . --no-deps --no-build-isolation
            requirements:
              build: ["gxx_linux-64 14.*", gxx, "sysroot_linux-64 2.28.*"]
              host: ["python 3.12.*", pip, setuptools]
              run: [python]
            extra:
              pkgbuild:
                wheel:
                  test-command: python -c 'import ctypes, demo; assert ctypes.CDLL(demo.__file__).answer() == 42'
        """,
        "src/pyproject.toml": PROJECT,
        "src/setup.py": SETUP_PY.replace("['demo.c']", "['demo.c'], libraries=['value']"),
        "src/demo.c": MODULE + "int value(void);\nint answer(void) { return value(); }\n",
    }
    package, wheel = sorted(pkgbuild.build("--format", "tar.bz2,wheel", write_files(tmp_path / "recipe", files)))
    assert "lib/libvalue.so" in members(package)
    assert wheel.name.startswith("demo-1.5-cp312-cp312-manylinux")
    assert call(next(unzip(wheel, tmp_path / "out").glob("demo.*.so"))) == 42


class IndexWithPassword(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.headers["Authorization"] == "Basic " + base64.b64encode(b"me:hunter2").decode():
            super().do_GET()
        else:
            self.send_error(401)

    def log_message(self, *_):
        pass


def test_a_private_index_serves_the_build_once_and_its_password_stays_out(pkgbuild, tmp_path):
    for version in ["1.0", "2.0rc1"]:
        pure_wheel(
            tmp_path / "index/pkgbuild-test-tool", "pkgbuild_test_tool", version, {"tool.py": f"V = {version!r}"}
        )
    handler = functools.partial(IndexWithPassword, directory=tmp_path / "index")
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.requests = 0
    threading.Thread(target=server.serve_forever, daemon=True).start()

    backend = """
        import pathlib, subprocess, zipfile
        import tool

        def build_wheel(folder, settings):
            seen = subprocess.getoutput("env; python -m pip config list; cat $HOME/.netrc")
            with zipfile.ZipFile(f"{folder}/demo-1.0-py3-none-any.whl", "w") as wheel:
                wheel.writestr("demo.py", f"SEEN = {seen!r}")
                metadata = f"Metadata-Version: 2.1\\nName: demo\\nVersion: 1.0\\nSummary: {tool.V} {settings}\\n"
                wheel.writestr("demo-1.0.dist-info/METADATA", metadata)
                wheel.writestr("demo-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\\nTag: py3-none-any\\n")
                wheel.writestr("demo-1.0.dist-info/RECORD", "")
            return "demo-1.0-py3-none-any.whl"
    """
    system = '[build-system]\nrequires = ["pkgbuild-test-tool"]\nbuild-backend = "own"\nbackend-path = ["tools"]\n'
    pyproject = f'{system}{PROJECT}[tool.pkgbuild]\nconfig-settings = {{mode = "it\'s $fast"}}\n'
    folder = write_files(tmp_path / "project", {"pyproject.toml": pyproject, "tools/own.py": backend})
    arguments = ["--index-url", f"http://me:hunter2@127.0.0.1:{server.server_port}/", "--pre", "--verbose", folder]

    done = pkgbuild(*arguments)
    (wheel,) = tmp_path.glob("dist/wheels/*.whl")
    assert metadata_of(wheel)["Summary"] == """2.0rc1 {'mode': "it's $fast"}"""
    assert b"PKG_NAME" in members(wheel)["demo.py"]
    texts = [
        done.stderr.encode(),
        *members(wheel).values(),
        *(log.read_bytes() for log in tmp_path.glob("dist/logs/*")),
    ]
    assert not any(b"hunter2" in text for text in texts)

    requests = server.requests
    write_files(folder, {"changed.txt": ""})
    pkgbuild(*arguments)
    server.shutdown()
    assert server.requests == requests > 0


def stand_in_torch(folder, version, cuda=None, hip=None):
    torch_wheel(folder, version, cuda, hip)
    return ["--torch", version, "--find-links", folder]


@pytest.mark.parametrize(
    ("version", "built_for", "found"),
    [
        ("0.0.1+cu118", {"cuda": "11.8"}, "CUDA 11.8"),
        ("0.0.1+rocm6.1", {"hip": "6.1.40091"}, "ROCm 6.1"),
        ("0.0.1+cpu", {}, "the CPU"),
    ],
)
def test_a_torch_for_another_toolkit_is_refused_before_compiling(pkgbuild, tmp_path, version, built_for, found):
    flags = stand_in_torch(tmp_path / "links", version, **built_for)
    error = pkgbuild("--cuda", "12.6", *flags, project(tmp_path, **{"demo.c": "#error compiled"}), status=1).stderr
    assert found in error and "CUDA 12.6" in error and "compiled" not in error


def test_the_string_abi_of_torch_is_followed(pkgbuild, tmp_path):
    source = "#include <string>\nstatic_assert(_GLIBCXX_USE_CXX11_ABI == 0);\n" + MODULE
    folder = project(tmp_path, **{"demo.cpp": source, "setup.py": SETUP_PY.replace("demo.c", "demo.cpp")})
    (wheel,) = pkgbuild.build("--cpu", *stand_in_torch(tmp_path / "links", "0.0.1+cpu"), folder)
    assert wheel.name.startswith("demo-1.0+cpu.torch0.0.1-")


def test_the_files_beside_an_sdist_are_no_part_of_its_build(pkgbuild, tmp_path):
    setup = "import os\nassert 'private' not in os.listdir(os.environ['RECIPE_DIR'])\n" + SETUP_PY
    folder = project(tmp_path, **{"PKG-INFO": "Name: demo\nVersion: 1.0\n", "setup.py": setup})
    downloads = write_files(tmp_path / "downloads", {"private": "1"})
    sdist = shutil.make_archive(str(downloads / "demo-1.0"), "gztar", tmp_path, folder.name)
    pkgbuild.build("--no-test", sdist)
    write_files(downloads, {"another": "2"})
    assert pkgbuild.json("build", "--no-test", sdist)[0]["status"] == "cached"
