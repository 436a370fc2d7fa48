"""CUDA from NVIDIA's wheels, a folder, redistributable archives and conda packages, with no vendor's image."""

import hashlib
import json
import os
import shutil

import images
import pytest
from harness import ROOT, index_of, write_files
from loopback import Server, files_of
from toolkits import (
    architectures,
    configure,
    installed_toolkit,
    kernel_recipe,
    lock_of,
    repack_as_archives,
    repack_as_packages,
    toolkits_of,
)
from wheels import pure_wheel

SAXPY = ROOT / "recipes/saxpy"

NEEDS_THE_NEWEST = {
    "meta.yaml": """
        package: {name: newest, version: 1}
        source: {path: src}
        requirements:
          build: ["{{ compiler('cuda') }}", "{{ compiler('cxx') }}", cuda-version 13.5]
          host: [cuda-version 13.5, cuda-cudart-dev, cuda-driver-dev]
        build:
          script:
            - mkdir -p $PREFIX/bin
            - nvcc $NVCC_GENCODE -cudart shared main.cu -lcuda -Xlinker -rpath=$PREFIX/lib -o $PREFIX/bin/newest
        test:
          commands: ['test "$(newest)" = 13050']
    """,
    "src/main.cu": """
        #include <cuda.h>
        #include <cstdio>
        __global__ void fill(int* out) { *out = 1; }
        int main(int count, char**) {
          int version = 0;
          cudaRuntimeGetVersion(&version);
          std::printf("%d", count > 1 ? cuMemFree(0) : version);
        }
    """,
}


def test_a_release_that_no_channel_has_is_built_and_tested_with_nvidias_wheels(pkgbuild, tmp_path):
    recipe = write_files(tmp_path / "newest", NEEDS_THE_NEWEST)
    done = pkgbuild("build", "--cuda=13.5", "--arch=9.0", "--no-cache", "--json", recipe)
    (job,) = json.loads(done.stdout)
    package = tmp_path / job["artifacts"][0]["file"]
    assert job["skipped_tests"] == []
    assert toolkits_of(pkgbuild, package) == {"13.5"}
    assert "cuda-version >=13.5,<14" in index_of(package)["depends"]
    assert any(name.startswith("cuda-cudart >=13.5.") for name in index_of(package)["depends"])
    assert any(name.startswith("nvidia_cuda_nvcc-13.5.") for name in lock_of(package)["toolkit"]["parts"])
    assert "the channels have no" in done.stderr
    assert "its users need a channel that has those packages" in done.stderr
    assert pkgbuild.json("test", package)[0]["tests_run"] == 1

    update = pure_wheel(tmp_path / "later", "cuda_toolkit", "13.5.99", {})
    assert pkgbuild.json("rebuild", package, env={"PIP_FIND_LINKS": str(update.parent)})["identical"]
    assert pkgbuild.json("rebuild", package, "--find-links", update.parent)["identical"]


@pytest.fixture(params=["11.2", "11.8"])
def old(request):
    return request.param, installed_toolkit(request.param)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["folder", "archives", "packages"])
def test_an_old_toolkit_builds_in_the_sandbox_and_in_a_base_image(pkgbuild, tmp_path, old, form):
    version, home = old
    served = tmp_path / "served"
    with Server(files_of(served)) as server:
        if form == "folder":
            line = f"folder: {home}"
        elif form == "archives":
            line = f"manifest: {server.url}/{repack_as_archives(home, version, served)}"
        else:
            repack_as_packages(pkgbuild, home, version, served)
            line = f"channel: {server.url}"
        configure(pkgbuild, f"cuda/{version}.yaml", line)
        for where, runner in [([], "sandbox"), (["--image", images.base_image()], "docker")]:
            (package,) = pkgbuild.build("--cuda", version, "--arch=8.0", "--format=conda", *where, SAXPY)
            assert architectures(pkgbuild, package) == ["sm_80"]
            assert toolkits_of(pkgbuild, package) == {version}
            assert (lock_of(package)["runner"], lock_of(package)["toolkit"]["source"]) == (runner, form)


@pytest.mark.slow
def test_an_edit_to_a_toolkits_folder_reaches_the_package(pkgbuild, tmp_path):
    home = shutil.copytree(installed_toolkit("11.2"), tmp_path / "my cüda", symlinks=True, copy_function=os.link)
    configure(pkgbuild, "cuda/11.2.yaml", f"folder: {home}")
    recipe = kernel_recipe(tmp_path / "kernel", "FROM_TOOLKIT\n#include <extra.h>")
    digests = set()
    for value in [1, 2]:
        (home / "include/extra.h").write_text(f"#define FROM_TOOLKIT {value}\n")
        (job,) = pkgbuild.json("--cuda=11.2", "--arch=8.0", recipe)
        digests.add(job["artifacts"][0]["sha256"])
    assert len(digests) == 2


@pytest.fixture
def tiny(tmp_path):
    """Enough of a toolkit for all that is checked before anything compiles."""
    files = {
        "bin/nvcc": "#!/bin/sh\necho 'Cuda compilation tools, release 11.5, V11.5.119'\n",
        "nvvm/bin/cicc": "",
        "targets/x86_64-linux/include/cuda_runtime.h": str(tmp_path),
        "targets/x86_64-linux/lib/libcudart.so.11.0": "",
    }
    home = write_files(tmp_path / "cuda", files)
    (home / "bin/nvcc").chmod(0o755)
    return home


def refusal(pkgbuild, config, status=1):
    configure(pkgbuild, "cuda/11.6.yaml", config)
    return pkgbuild("build", "--cuda=11.6", SAXPY, status=status).stderr


def test_a_toolkit_of_another_release_is_refused_in_every_form(pkgbuild, tmp_path, tiny):
    manifest = repack_as_archives(tiny, "11.6", tmp_path / "archives")
    repack_as_packages(pkgbuild, tiny, "11.6", tmp_path / "channel")
    lines = {"folder": tiny, "manifest": tmp_path / "archives" / manifest, "channel": tmp_path / "channel"}
    for key, place in lines.items():
        said = refusal(pkgbuild, f"{key}: {place}")
        assert "wanted CUDA 11.6, but the toolkit from its" in said
        assert "has nvcc 11.5" in said
    assert "is no CUDA toolkit: it has no bin/nvcc" in refusal(pkgbuild, f"folder: {tmp_path}", status=2)
    assert "'cublaz' is no component" in refusal(pkgbuild, f"folder: {tiny}\ncomponents: [cublaz]", status=2)


def test_archives_are_held_to_their_manifest_and_that_to_the_config(pkgbuild, tmp_path, tiny):
    served = tmp_path / "served"
    manifest = repack_as_archives(tiny, "11.6", served)
    with next(served.glob("cuda_cudart/*/*")).open("ab") as archive:
        archive.write(bytes(512))
    with Server(files_of(served)) as server:
        line = f"manifest: {server.url}/{manifest}\nmanifest_sha256: "
        assert "not that of manifest_sha256" in refusal(pkgbuild, line + "0" * 63 + "a")
        said = refusal(pkgbuild, line + hashlib.sha256((served / manifest).read_bytes()).hexdigest())
    assert "cuda_cudart-linux-x86_64-11.6.9-archive.tar has the sha256" in said
