"""Times `pkgbuild pack`: beside cph on cuRAND, and alone as the payload and the number of threads grow.

Memory is the peak resident size of the largest process. The `bytes` part writes 6 GB and takes about ten minutes on
two cores, so it runs only when it is named.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PEERS = Path(os.environ.get("PKGBUILD_DEV_DIR", Path.home() / ".cache/pkgbuild-dev")) / "peers/bin"
FORMATS = (".tar.bz2", ".conda")
PARTS = ("peer", "files", "threads", "bytes")
MB = 1_000_000


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    memory: int
    size: int

    def __str__(self) -> str:
        times = f"{self.seconds:7.2f} s ({self.cpu_seconds:7.2f} s CPU)"
        return f"{times} {self.memory / MB:5.0f} MB of memory {self.size / MB:9.2f} MB packed"


def measure(command: list[str], result: Path) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    size = result.stat().st_size
    result.unlink()
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, size)


def pack(program: Path, folder: Path, extension: str, *options: str) -> Cost:
    file = folder.parent / f"bench-1-0{extension}"
    return measure([str(program), "pack", str(folder), "-o", str(file), *options], file)


def pack_with_cph(folder: Path, extension: str) -> Cost:
    file = folder.parent / f"bench-1-0{extension}"
    return measure([str(PEERS / "cph"), "create", str(folder), file.name, "--out-folder", str(file.parent)], file)


def new_package(folder: Path) -> Path:
    (folder / "info").mkdir(parents=True)
    (folder / "info/index.json").write_text(json.dumps({"name": "bench", "version": "1", "build": "0"}))
    return folder


def fetch_curand(scratch: Path) -> Path:
    prefix = scratch / "curand"
    command = [str(PEERS / "micromamba"), "create", "--yes", "--quiet", "--no-deps", "--prefix", str(prefix)]
    subprocess.run([*command, "--override-channels", "-c", "conda-forge", "libcurand=10.3.7"], check=True)
    return next(prefix.rglob("libcurand.so.10.*")).resolve()


def compare_with_cph(program: Path, folder: Path) -> None:
    for extension in FORMATS:
        theirs, ours = pack_with_cph(folder, extension), pack(program, folder, extension)
        print(f"{extension:9} cph      {theirs}")
        print(f"{extension:9} pkgbuild {ours}")
        print(f"{'':9} {theirs.seconds / ours.seconds:.1f} times as fast, size {ours.size / theirs.size - 1:+.1%}")


def vary_threads(program: Path, folder: Path) -> None:
    for extension in FORMATS:
        for threads in (count for count in (1, 2, 4, 8, 16) if count <= (os.cpu_count() or 1)):
            print(f"{extension:9} {threads:2} threads {pack(program, folder, extension, '--threads', str(threads))}")


def report_growth(program: Path, folders: dict[str, Path]) -> None:
    for extension in FORMATS:
        costs = {title: pack(program, folder, extension) for title, folder in folders.items()}
        for title, cost in costs.items():
            print(f"{extension:9} {title:14} {cost}")
        small, large = costs.values()
        print(f"{'':9} ten times the input takes {large.seconds / small.seconds:.1f} times as long")


def many_files(scratch: Path, count: int) -> Path:
    folder = new_package(scratch / f"files-{count}")
    numbers = random.Random(1)
    for i in range(count):
        file = folder / f"share/{i // 100}/{i}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(numbers.randbytes(200).hex())
    return folder


def many_bytes(scratch: Path, library: Path, size: int) -> Path:
    """Hard links to three encodings of the library in turn, so that no repeat lies within zstd's window."""
    sources = [scratch / f"encoding-{key}" for key in range(3)]
    for key, source in enumerate(sources):
        table = bytes(value ^ key for value in range(256))
        with library.open("rb") as original, source.open("wb") as copy:
            while block := original.read(MB):
                copy.write(block.translate(table))
    folder = new_package(scratch / f"bytes-{size}")
    for i in range(round(size / library.stat().st_size)):
        os.link(sources[i % len(sources)], folder / f"{i:04}.so")
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", action="append", choices=PARTS, help="default: peer and files")
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/pkgbuild")
    parser.add_argument("--library", type=Path, help="a large library to use instead of conda-forge's cuRAND 10.3.7")
    options = parser.parse_args()
    parts = options.part or ["peer", "files"]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        library = options.library or fetch_curand(scratch)
        single = new_package(scratch / "single")
        shutil.copy(library, single)
        print(f"{library.name}: {library.stat().st_size / MB:.1f} MB; {os.cpu_count()} cores")
        if "peer" in parts:
            compare_with_cph(options.program, single)
        if "threads" in parts:
            vary_threads(options.program, single)
        if "files" in parts:
            report_growth(options.program, {f"{n:,} files": many_files(scratch, n) for n in (10_000, 100_000)})
        if "bytes" in parts:
            report_growth(options.program, {f"{n} GB": many_bytes(scratch, library, n * 1000 * MB) for n in (1, 10)})


if __name__ == "__main__":
    main()
