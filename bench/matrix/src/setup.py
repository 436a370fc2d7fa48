"""Compiles the kernels as PyTorch's extension builder does: several at once, each with Python's include folder."""

import os
import subprocess
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

NVCC = ["nvcc", "-O3", "-std=c++17", "-Xcompiler=-fPIC", f"-I{sysconfig.get_path('include')}"]
ARCHITECTURES = ["-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=[sm_90,compute_90]"]


class BuildWithKernels(build_ext):  # type: ignore[misc]
    def compile_kernel(self, source: Path) -> str:
        target = f"{self.build_temp}/{source.stem}.o"
        subprocess.run([*NVCC, *ARCHITECTURES, "-c", str(source), "-o", target], check=True)
        return target

    def build_extension(self, ext: Extension) -> None:
        os.makedirs(self.build_temp, exist_ok=True)
        with ThreadPoolExecutor(int(os.environ["CPU_COUNT"])) as pool:
            ext.extra_objects = list(pool.map(self.compile_kernel, sorted(Path("kernels").glob("*.cu"))))
        super().build_extension(ext)


setup(
    name="gpu-filters",
    version=os.environ["PKG_VERSION"],
    ext_modules=[Extension("gpu_filters", ["module.cpp"], libraries=["cudart"])],
    cmdclass={"build_ext": BuildWithKernels},
)
