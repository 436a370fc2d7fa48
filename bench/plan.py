"""Times `pkgbuild nightly --dry-run` on a plan of 1,000 cells: reading it, expanding it and rendering every cell.

    python bench/plan.py [--program PATH]

No peer has plans. The exit status is 1 if the median is not under the target.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CELLS = 1000
TARGET_SECONDS = 2.0
RUNS = 5

# 2 flavours x 10 toolkits x 5 Pythons x 10 values of a further key.
PLAN = """
recipes: [saxpy]
flavours:
  stable:
  nightly: {name: "{name}-nightly"}
matrix:
  cuda: ["11.6", "11.8", "12.1", "12.4", "12.6", "12.8", "12.9", "13.0", "13.2", cpu]
  python: ["3.9", "3.10", "3.11", "3.12", "3.13"]
  tuning: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
include:
  - {cuda: "11.8", image: cuda-11.8, arch: "7.0;8.0"}
publish: {to: ./channel, keep: 7}
"""


def make_project(folder: Path) -> Path:
    shutil.copytree(ROOT / "recipes/saxpy", folder / "saxpy")
    plan = folder / "plan.yaml"
    plan.write_text(PLAN)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"], ["tag", "v1.0"]):
        subprocess.run([*git, *arguments], cwd=folder, check=True, capture_output=True)
    return plan


def dry_run_seconds(program: Path, plan: Path, cache: Path) -> float:
    environment = {**os.environ, "PKGBUILD_CACHE_DIR": str(cache)}
    started = time.perf_counter()
    command = [str(program), "nightly", str(plan), "--dry-run", "--json"]
    output = subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout
    seconds = time.perf_counter() - started
    if (count := len(json.loads(output))) != CELLS:
        raise SystemExit(f"the plan has {count} cells, not {CELLS}")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/pkgbuild")
    program = parser.parse_args().program
    with tempfile.TemporaryDirectory() as folder:
        plan = make_project(Path(folder, "project"))
        times = [dry_run_seconds(program, plan, Path(folder, "cache")) for _ in range(RUNS)]
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    median = statistics.median(times)
    print(
        f"{CELLS} cells: {median:.2f} s (median of {RUNS}, {min(times):.2f} to {max(times):.2f}), "
        f"{(usage.ru_utime + usage.ru_stime) / RUNS:.2f} s of CPU a run; the target is under {TARGET_SECONDS:.0f} s"
    )
    return 0 if median < TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
