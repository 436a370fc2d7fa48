"""The main job, with real nvcc, Docker, conda and micromamba."""

import re

import images
import pytest
from harness import ROOT, conda_install, index_of, run

SAXPY = ROOT / "recipes/saxpy"


def cuobjdump(tmp_path):
    return conda_install("micromamba", tmp_path / "tools", "conda-forge", "cuda-cuobjdump=13.0") / "bin/cuobjdump"


@pytest.mark.parametrize(
    ("cuda", "runner", "installers"),
    [
        ("12.6", "sandbox", {"tar.bz2": "conda", "conda": "micromamba"}),
        ("13.0", "docker", {"tar.bz2": "micromamba", "conda": "conda"}),
        pytest.param("13.0", "sandbox", {"conda": "micromamba"}, marks=pytest.mark.slow),
        pytest.param("12.6", "docker", {"conda": "micromamba"}, marks=pytest.mark.slow),
    ],
)
def test_saxpy_builds_installs_and_holds_the_requested_architectures(pkgbuild, tmp_path, cuda, runner, installers):
    where = ["--runner", runner, *(["--image", images.base_image()] if runner == "docker" else [])]
    for extension, installer in installers.items():
        channel = tmp_path / extension
        flags = ["--cuda", cuda, "--arch", "8.0;9.0+PTX", "--format", extension, "--output-folder", channel]
        (package,) = pkgbuild.build(*flags, *where, SAXPY)
        assert any(depend.startswith(f"cuda-version >={cuda},<") for depend in index_of(package)["depends"])
        prefix = conda_install(installer, tmp_path / installer, channel.as_uri(), "saxpy")
        assert run(prefix / "bin/saxpy", "--about", env={}).stdout == f"saxpy for CUDA {cuda}\n"

    listing = run(cuobjdump(tmp_path), "-lelf", "-lptx", prefix / "lib/libsaxpy.so").stdout
    assert set(re.findall(r"sm_\d+\.\w+", listing)) == {"sm_80.cubin", "sm_90.cubin", "sm_90.ptx"}
