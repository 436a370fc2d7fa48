"""Times `pkgbuild index` beside conda-index, and an upload into a large channel, and measures a large upload's memory.

real    300 packages (those that the toolchain and the peers were installed from, and a few more), indexed
        from nothing by both tools with their default number of threads. The best of three runs counts.
add     One package uploaded to a folder that lists 10,000, with the records of the real ones. The median of five.
memory  A 2 GB package uploaded to a folder and to SeaweedFS. It needs 7 GB of disk, so it runs only when it is named.
"""

from __future__ import annotations

import argparse
import contextlib
import io
import json
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEV_DIR = Path(os.environ.get("PKGBUILD_DEV_DIR", Path.home() / ".cache/pkgbuild-dev"))
PEERS = DEV_DIR / "peers/bin"
MB = 1_000_000


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    cpu_seconds: float
    memory: int

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s ({self.cpu_seconds:6.2f} s CPU), {self.memory / MB:4.0f} MB of memory"


def measure(*command: str | Path, env: dict[str, str] | None = None) -> Cost:
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | (env or {}))
        _, status, usage = os.wait4(child.pid, 0)
        if status != 0:
            log.seek(0)
            sys.exit(f"failed: {command}\n{log.read()}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def installed_records() -> list[dict[str, Any]]:
    records = {}
    for file in [*DEV_DIR.glob("toolchain/conda-meta/*.json"), *DEV_DIR.glob("peers/conda-meta/*.json")]:
        record = json.loads(file.read_text())
        records[record["fn"]] = {key: value for key, value in record.items() if key not in ("files", "paths_data")}
    return [records[name] for name in sorted(records)]


def index_afresh(packages: Path, *command: str | Path) -> Cost:
    folder = shutil.copytree(packages, packages.with_name("indexed"), symlinks=True)
    cost = measure(*command, folder)
    shutil.rmtree(folder)
    return cost


def collect_real_packages(channel: Path) -> None:
    """Links to the package cache, and downloads what that lacks."""
    records = {record["fn"]: record for record in installed_records()}
    solve = ["create", "--dry-run", "--json", "--prefix", str(channel), "--override-channels", "-c", "conda-forge"]
    plan = json.loads(subprocess.check_output([PEERS / "micromamba", *solve, "sphinx", "flask", "ipython", "pandas"]))
    for record in sorted(plan["actions"]["LINK"], key=lambda record: record["size"]):
        records.setdefault(record["fn"], record)
    for record in list(records.values())[:300]:
        file = channel / record["subdir"] / record["fn"]
        file.parent.mkdir(parents=True, exist_ok=True)
        cached = Path(record.get("package_tarball_full_path") or "").parent / record["fn"]
        if cached.is_file():
            file.symlink_to(cached)
        else:
            urllib.request.urlretrieve(record["url"], file)


def bench_real(program: Path, scratch: Path) -> None:
    packages = scratch / "real"
    collect_real_packages(packages)
    sizes = [file.stat().st_size for file in packages.glob("*/*")]
    ours = min(index_afresh(packages, program, "index") for _ in range(3))
    theirs = min(index_afresh(packages, PEERS / "python", "-m", "conda_index", "--run-exports") for _ in range(3))
    print(f"Indexing {len(sizes)} real packages of {sum(sizes) / MB:.0f} MB")
    print(f"  pkgbuild    {ours}\n  conda-index {theirs}\n  {theirs.seconds / ours.seconds:.1f} times faster")


def write_package(folder: Path, name: str, like: dict[str, Any]) -> Path:
    index = {key: like[key] for key in ("version", "build", "build_number", "depends", "license") if key in like}
    data = json.dumps(index | {"name": name, "subdir": "linux-64"}).encode()
    member = tarfile.TarInfo("info/index.json")
    member.size = len(data)
    file = folder / f"{name}-{like['version']}-{like['build']}.tar.bz2"
    with tarfile.open(file, "w:bz2", compresslevel=1) as archive:
        archive.addfile(member, io.BytesIO(data))
    return file


def bench_add(program: Path, scratch: Path) -> None:
    records, channel = installed_records(), scratch / "large"
    (channel / "linux-64").mkdir(parents=True)
    for number in range(10_000):
        write_package(channel / "linux-64", f"package{number}", records[number % len(records)])
    os.sync()
    print(f"A channel of 10,000 packages\n  first index {measure(program, 'index', channel)}")
    added = [write_package(scratch, f"added{number}", records[0]) for number in range(5)]
    costs = [measure(program, "upload", "--to", channel, file) for file in added]
    print(f"  adding one  {sorted(costs)[len(costs) // 2]}")


@contextlib.contextmanager
def seaweedfs(folder: Path) -> Iterator[dict[str, str]]:
    """Yields the variables that lead to it."""
    names = [f"{service}.port{kind}" for service in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    with contextlib.ExitStack() as stack:
        ports = {name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    env = {"AWS_ACCESS_KEY_ID": "bench", "AWS_SECRET_ACCESS_KEY": "bench", "CONDA_REMOTE_MAX_RETRIES": "8"}
    env["AWS_ENDPOINT_URL"] = env["AWS_ENDPOINT_URL_S3"] = f"http://127.0.0.1:{ports['s3.port']}"
    command = [str(PEERS / "weed"), "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3"]
    command += ["-master.telemetry=false", "-master.peers=none", "-s3.port.iceberg=0"]
    command += ["-master.volumeSizeLimitMB=1000", "-volume.max=40"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    server = subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        yield env
    finally:
        server.kill()
        server.wait()


def bench_memory(program: Path, scratch: Path) -> None:
    tree, package = scratch / "tree", scratch / "large-1-0.conda"
    (tree / "info").mkdir(parents=True)
    (tree / "info/index.json").write_text('{"name": "large", "version": "1", "build": "0", "subdir": "linux-64"}')
    with (tree / "data").open("wb") as data:
        for _ in range(2000):
            data.write(os.urandom(MB))
    measure(program, "pack", tree, "-o", package, "--compression-level", "1")
    shutil.rmtree(tree)
    print(f"Uploading {package.stat().st_size / MB:.0f} MB")
    print(f"  to a folder {measure(program, 'upload', '--to', scratch / 'channel', package)}")
    shutil.rmtree(scratch / "channel")
    with seaweedfs(scratch) as env:
        print(f"  to S3       {measure(program, 'upload', '--to', 's3://bench', package, env=env)}")


def main() -> None:
    parts = {"real": bench_real, "add": bench_add, "memory": bench_memory}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=list(parts))
    parser.add_argument("--program", type=Path, default=ROOT / "build/bin/pkgbuild")
    arguments = parser.parse_args()
    for name in arguments.parts or ["real", "add"]:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](arguments.program, Path(scratch))


if __name__ == "__main__":
    main()
