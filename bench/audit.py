"""Times `pkgbuild audit` beside `cuobjdump -all -lelf -lptx` on a library of 500 MB, and bounds the audit's heap.

Without arguments it fetches libcublasLt and cuobjdump from conda-forge once.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("PKGBUILD_PROGRAM", ROOT / "build/bin/pkgbuild"))
DEV_DIR = Path(os.environ.get("PKGBUILD_DEV_DIR", Path.home() / ".cache/pkgbuild-dev"))
RUNS = 5


def fetch_subjects() -> Path:
    prefix = DEV_DIR / "bench-audit"
    if not (prefix / "bin/cuobjdump").exists():
        specs = ["libcublas=13.1.0.3", "cuda-cuobjdump"]
        options = ["--yes", "--quiet", "--override-channels", "-c", "conda-forge", "--prefix", str(prefix)]
        micromamba = shutil.which("micromamba") or DEV_DIR / "peers/bin/micromamba"
        subprocess.run([micromamba, "create", *options, *specs], check=True)
    return prefix


def median_seconds(command: Sequence[str | Path]) -> tuple[float, float]:
    """Wall and processor time. A first run, which is not counted, fills the page cache."""
    wall, processor = [], []
    for _ in range(RUNS + 1):
        before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        wall.append(time.perf_counter() - start)
        processor.append(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)
    return statistics.median(wall[1:]), statistics.median(processor[1:])


def heap_megabytes(command: Sequence[str | Path]) -> int | None:
    """The smallest RLIMIT_DATA that the command runs in. That limit counts the heap, but not the mapped library."""
    for megabytes in (10, 20, 30, 50, 100, 200, 500):
        limited: list[str | Path] = ["prlimit", f"--data={megabytes * 10**6}", *command]
        if subprocess.run(limited, capture_output=True).returncode == 0:
            return megabytes
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", type=Path)
    parser.add_argument("--cuobjdump", type=Path)
    arguments = parser.parse_args()
    library: Path = (arguments.library or fetch_subjects() / "lib/libcublasLt.so.13").resolve()
    cuobjdump: Path = arguments.cuobjdump or fetch_subjects() / "bin/cuobjdump"

    audit: list[str | Path] = [PROGRAM, "audit", library]
    ours = median_seconds(audit)
    theirs = median_seconds([cuobjdump, "-all", "-lelf", "-lptx", library])
    print(f"{library.name}, {library.stat().st_size / 1e6:.0f} MB, median of {RUNS} runs")
    print(f"pkgbuild audit  {ours[0]:6.3f} s wall  {ours[1]:6.3f} s CPU  heap under {heap_megabytes(audit)} MB")
    print(f"cuobjdump       {theirs[0]:6.3f} s wall  {theirs[1]:6.3f} s CPU")
    print(f"{theirs[0] / ours[0]:.0f} times faster by wall time, {theirs[1] / ours[1]:.0f} times by CPU time")


if __name__ == "__main__":
    main()
