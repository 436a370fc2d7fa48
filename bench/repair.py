"""Times `pkgbuild repair` beside `auditwheel repair` on a wheel that needs a CUDA library of about 100 MB.

    python bench/repair.py [--library libcurand.so.10]

auditwheel, patchelf, micromamba and gcc must be on PATH. Without --library, cuRAND is installed from conda-forge.
Both tools bundle the library. The exit status is 1 unless pkgbuild is 3 times faster and at most 1% larger.
"""

from __future__ import annotations

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DEFAULT_PROGRAM = Path(__file__).resolve().parent.parent / "build" / "bin" / "pkgbuild"
SOURCE = "int curandGetVersion(int*); int version(void) { int v; curandGetVersion(&v); return v; }"


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    size: int


def install_curand(prefix: Path) -> Path:
    options = ["--yes", "--quiet", "--no-deps", "--prefix", str(prefix), "-c", "conda-forge"]
    subprocess.run(["micromamba", "create", *options, "libcurand=10.3.7"], check=True)
    return prefix / "lib" / "libcurand.so.10"


def make_wheel(library: Path, program: Path, work: Path) -> Path:
    root = work / "unpacked"
    info = root / "bench-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: bench\nVersion: 1.0\n")
    (info / "WHEEL").write_text("Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: py3-none-linux_x86_64\n")
    link = [str(library), f"-Wl,-rpath,{library.parent}", "-o", str(root / "bench.so")]
    subprocess.run(["gcc", "-shared", "-fPIC", "-x", "c", "-", "-x", "none", *link], input=SOURCE.encode(), check=True)
    wheel = work / "bench-1.0-py3-none-linux_x86_64.whl"
    subprocess.run([str(program), "pack", str(root), "-o", str(wheel)], check=True, capture_output=True)
    return wheel


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str], output: Path) -> Run:
    shutil.rmtree(output, ignore_errors=True)
    start, cpu_start = time.perf_counter(), cpu_seconds()
    subprocess.run([*command, "--wheel-dir", str(output)], check=True, capture_output=True)
    seconds = time.perf_counter() - start
    (wheel,) = output.iterdir()
    return Run(seconds, cpu_seconds() - cpu_start, wheel.stat().st_size)


def median(runs: list[Run]) -> Run:
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, statistics.median(run.cpu_seconds for run in runs), runs[0].size)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--library", type=Path, help="a cuRAND that is already installed")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        library = options.library.absolute() if options.library else install_curand(work / "curand")
        wheel = str(make_wheel(library, options.program, work))
        commands = {
            "auditwheel": ["auditwheel", "repair", wheel],
            "pkgbuild": [str(options.program), "repair", "--cuda-runtime", "bundle", wheel],
        }
        rounds = [[measure(command, work / "out") for command in commands.values()] for _ in range(options.runs)]
        print(f"{library.resolve().name}, {library.stat().st_size / 1e6:.1f} MB; median of {options.runs} runs")

    theirs, ours = (median(list(runs)) for runs in zip(*rounds))
    for name, run in zip(commands, (theirs, ours)):
        print(f"{name:<11}{run.seconds:6.2f} s  {run.cpu_seconds:6.2f} s of CPU  {run.size / 1e6:6.2f} MB")
    speed, growth = theirs.seconds / ours.seconds, ours.size / theirs.size - 1
    print(f"pkgbuild is {speed:.1f} times as fast, and its wheel {growth:+.2%} in size")
    return 0 if speed >= 3 and growth <= 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
