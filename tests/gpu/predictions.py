"""Holds `pkgbuild audit --gpu` against a real NVIDIA GPU. The two steps may run on different machines.

predictions.py prepare FOLDER --gpu sm_90 --driver 13.0    builds the cases and records the audit's predictions
predictions.py check FOLDER                                launches their kernels; needs only Python and a driver
"""

from __future__ import annotations

import argparse
import ctypes
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

PROGRAM = os.environ.get("PKGBUILD_PROGRAM", Path(__file__).resolve().parents[2] / "build/bin/pkgbuild")

KERNEL = """
__global__ void set_NAME(int* x) { *x = 42; }

// Returns a cudaError_t, or -1 for a wrong result.
extern "C" int launch_NAME() {
  int* device = nullptr;
  int result = 0;
  if (cudaError_t status = cudaMalloc(&device, sizeof result)) return status;
  set_NAME<<<1, 1>>>(device);
  if (cudaError_t status = cudaGetLastError()) return status;
  if (cudaError_t status = cudaMemcpy(&result, device, sizeof result, cudaMemcpyDeviceToHost)) return status;
  return result == 42 ? 0 : -1;
}
"""
RECIPE = "package: {name: case, version: '1'}\nsource: {path: src}\n"


class Case(NamedTuple):
    cuda: str
    architectures: str
    # For both source files, and for the second in place of the architectures.
    flags: str = ""
    second: str = "$NVCC_GENCODE"

    def __str__(self) -> str:
        second = "" if self.second == "$NVCC_GENCODE" else f", second file {self.second}"
        return f"CUDA {self.cuda} {self.architectures} {self.flags}".strip() + second


CASES = [
    Case("12.6", "sm_90"),
    Case("12.6", "sm_80"),
    Case("12.6", "sm_89"),
    Case("12.6", "sm_90a"),
    Case("12.6", "compute_80"),
    Case("12.6", "compute_90a"),
    Case("12.6", "sm_90", second="-gencode=arch=compute_80,code=sm_80"),
    Case("12.6", "sm_90", second="-gencode=arch=compute_70,code=compute_70"),
    Case("12.6", "sm_80", flags="-rdc=true"),
    Case("12.6", "sm_80,compute_80", flags="-rdc=true"),
    Case("13.0", "compute_80"),
    Case("13.2", "sm_90", flags="-Xfatbin -compress-all"),
    Case("13.2", "compute_90"),
    Case("13.2", "sm_80,compute_80"),
    Case("13.2", "sm_90,compute_90"),
    Case("13.0", "sm_100f,compute_100"),
]


def build_library(case: Case, library: Path) -> None:
    compiler = f"nvcc -Xcompiler -fPIC {case.flags}"
    script = f"{compiler} -c {case.second} b.cu\n{compiler} -shared $NVCC_GENCODE a.cu b.o -o $PREFIX/case.so\n"
    with tempfile.TemporaryDirectory() as scratch:
        recipe = Path(scratch) / "recipe"
        (recipe / "src").mkdir(parents=True)
        (recipe / "meta.yaml").write_text(RECIPE)
        (recipe / "build.sh").write_text(script)
        for name in "ab":
            (recipe / f"src/{name}.cu").write_text(KERNEL.replace("NAME", name))
        options = ["--cuda", case.cuda, "--arch", case.architectures, "--waive=architectures", "--no-test"]
        subprocess.run([PROGRAM, "build", *options, recipe], cwd=scratch, check=True)
        with tarfile.open(next(Path(scratch).glob("dist/*/case-*.tar.bz2"))) as package:
            member = package.extractfile("case.so")
            assert member is not None
            library.write_bytes(member.read())


def prepare(folder: Path, gpu: str, driver: str) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    predictions = []
    for number, case in enumerate(CASES):
        library = folder / f"case{number}.so"
        build_library(case, library)
        audit = subprocess.run(
            [PROGRAM, "audit", library, "--gpu", gpu, "--driver", driver, "--json"], stdout=subprocess.PIPE
        )
        covered = json.loads(audit.stdout)["prediction"]["covered"]
        predictions.append(
            {"case": str(case), "file": library.name, "runs": audit.returncode == 0, "some": covered > 0}
        )
    (folder / "predictions.json").write_text(json.dumps(predictions, indent=2))
    return 0


def check(folder: Path) -> int:
    wrong = 0
    for prediction in json.loads((folder / "predictions.json").read_text()):
        # A process for each kernel, since some errors of CUDA last.
        launches = [[sys.executable, __file__, "launch", str(folder / prediction["file"]), "--kernel", k] for k in "ab"]
        statuses = [int(subprocess.check_output(command)) for command in launches]
        agrees = (statuses == [0, 0], 0 in statuses) == (prediction["runs"], prediction["some"])
        wrong += not agrees
        predicted = "all" if prediction["runs"] else "some" if prediction["some"] else "none"
        print(
            f"{'ok' if agrees else 'WRONG':5} predicted {predicted:4}  CUDA errors {statuses!s:11} {prediction['case']}"
        )
    return 1 if wrong else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=["prepare", "check", "launch"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--gpu", default="sm_90")
    parser.add_argument("--driver", default="13.0")
    parser.add_argument("--kernel", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    path = arguments.path.resolve()
    if arguments.step == "launch":
        print(ctypes.CDLL(str(path))[f"launch_{arguments.kernel}"]())
        return 0
    return prepare(path, arguments.gpu, arguments.driver) if arguments.step == "prepare" else check(path)


if __name__ == "__main__":
    sys.exit(main())
