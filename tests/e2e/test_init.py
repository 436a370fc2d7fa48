"""`pkgbuild init`, and the staged example."""

import pytest
from harness import ROOT, index_of, members, write_files

GPU = ["--cuda", "12.6", "--arch", "8.0"]
FORMATS = pytest.mark.parametrize("flags", [[], ["--recipe-yaml"]])


def test_a_new_folder_gets_a_library_that_builds(pkgbuild):
    pkgbuild("init", "My Kernels")
    [package] = pkgbuild.build(*GPU, "My Kernels")
    assert "lib/libmy-kernels.so" in members(package)


@FORMATS
@pytest.mark.parametrize(
    "files",
    [
        {"CMakeLists.txt": "# A comment.\r\nproject(\r\n  Fast_FFT VERSION 2.10 LANGUAGES CXX)"},
        {"pyproject.toml": "[project]\nname = 'Fast_FFT'\nversion = '2.10'\n[build-system]\nrequires = ['flit>=3']"},
        {"setup.py": "setup(name='Fast_FFT', version='2.10')"},
        {"setup.py": "ops = Extension(name='fft._C')\nsetup(name='Fast_FFT', version='2.10', ext_modules=[ops])"},
        {"setup.py": "name = 'Fast_FFT'\nversion = '2.10'\nsetup(name=name, version=version)"},
        {"setup.py": "setup()", "setup.cfg": "[metadata]\nname = Fast_FFT\nversion = 2.10\n"},
    ],
)
def test_a_project_gives_its_name_and_version(pkgbuild, tmp_path, files, flags):
    write_files(tmp_path, files)
    recipe = pkgbuild.json("init", *flags)["recipe"]
    assert recipe.startswith("recipe/")
    [output] = pkgbuild.json("render", *GPU, recipe)
    assert (output["name"], output["version"]) == ("fast_fft", "2.10")
    assert pkgbuild("render", recipe).stderr == ""


@pytest.mark.parametrize(
    ("files", "module"),
    [
        ([], "fast_fft"),
        (["Fast_FFT.py"], "Fast_FFT"),
        (["src/Fast_FFT/__init__.py", "src/helpers/__init__.py"], "Fast_FFT"),
        (["ffft/__init__.py", "tests/__init__.py"], "ffft"),
        (["one/__init__.py", "two/__init__.py"], "fast_fft"),
    ],
)
def test_the_test_imports_the_module_that_the_project_has(pkgbuild, tmp_path, files, module):
    write_files(tmp_path, {"setup.py": "setup(name='Fast-FFT', version='1')"} | dict.fromkeys(files, ""))
    assert (tmp_path / pkgbuild.json("init")["recipe"]).read_text().endswith(f"imports:\n    - {module}\n")


@FORMATS
def test_nothing_is_overwritten(pkgbuild, tmp_path, flags):
    write_files(tmp_path / "x", {"src/scale.cu": "mine"})
    assert "already exists" in pkgbuild("init", "x", *flags, status=2).stderr
    assert [file.read_text() for file in tmp_path.glob("x/**/*.*")] == ["mine"]


def test_a_name_that_no_package_can_have_is_refused(pkgbuild, tmp_path):
    assert "is no package name" in pkgbuild("init", "x", "--name", "a: b", status=2).stderr
    assert not (tmp_path / "x").exists()


def test_the_staged_example_builds_its_generator_first_and_runs_its_check(pkgbuild, tmp_path):
    generator, library = pkgbuild.build(*GPU, "--no-cache", ROOT / "recipes/staged")
    assert (index_of(generator)["name"], index_of(generator)["version"]) == ("stencilgen", "1.0")
    assert "lib/libsmooth.so" in members(library)
    assert any("the stencil is right" in log.read_text() for log in tmp_path.glob("dist/logs/smooth*"))
