"""Work to put faults into, and what must hold after one."""

import gzip
import json
import os
import platform
import random
import time
from pathlib import Path

from harness import DEV_DIR, ROOT, members, run, write_files
from made_packages import conda_package, sha256, tar
from nightly_project import commit

LEFTOVERS = ("pkgbuild-tmp-*", "*.part", ".partial", "*.new", "mambaf*")
DOWNLOAD = random.Random(1).randbytes(300_000)


def preloadable(folder, name):
    """Compiles tests/e2e/NAME.c."""
    compiler = DEV_DIR / f"toolchain/bin/{platform.machine()}-conda-linux-gnu-gcc"
    run(compiler, "-shared", "-fPIC", "-o", folder / f"{name}.so", ROOT / f"tests/e2e/{name}.c", "-ldl")
    return folder / f"{name}.so"


def leftovers(folder):
    return [path for pattern in LEFTOVERS for path in folder.rglob(pattern)]


def containers_with(folder):
    """Those that pkgbuild started, from any process, with a mount below `folder`."""
    listing = run("docker", "ps", "--all", "--no-trunc", "--filter=name=pkgbuild-", "--format={{.Names}} {{.Mounts}}")
    return [line for line in listing.stdout.splitlines() if f"{folder}/" in line]


def processes_with(folder):
    """Those whose arguments or variables name something below `folder`."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            arguments = (process / "cmdline").read_bytes()
            if os.fsencode(f"{folder}/") in arguments + (process / "environ").read_bytes():
                found.append(arguments)
        except OSError:
            continue
    return found


def wait_for_processes_to_end(folder):
    for _ in range(6000):
        if not processes_with(folder):
            return
        time.sleep(0.02)
    raise AssertionError(f"these still run: {processes_with(folder)}")


def listed_packages(channel):
    """The contents of each package that an index names, by file name. No file is cut short, and no index lies."""
    for file in [*channel.glob("*/*.tar.bz2"), *channel.glob("*/*.conda")]:
        assert "info/index.json" in members(file)
    listed = {}
    for index in channel.glob("*/repodata.json"):
        repodata = json.loads(index.read_text())
        for name, record in (repodata["packages"] | repodata["packages.conda"]).items():
            assert sha256((index.parent / name).read_bytes()) == record["sha256"], name
            listed[name] = members(index.parent / name)
    return listed


class Stack:
    """Two recipes, one on top of the other, that use every kind of cache but the compiler's. `answer` serves their
    download and the channel of their dependency."""

    def __init__(self, pkgbuild):
        self.served = pkgbuild.folder / "served"
        conda_package(self.served / "channel/linux-64", "base", text=b"base")
        pkgbuild("index", self.served / "channel")
        (self.served / "source.tar.gz").write_bytes(gzip.compress(tar({"top/download": DOWNLOAD})))
        commit(self.served / "repository", {"checkout": "checkout"})

    def answer(self, request):
        file = self.served / request.path.lstrip("/")
        return (200, file.read_bytes()) if file.is_file() else (404, b"")

    def arguments(self, url):
        checksum = sha256((self.served / "source.tar.gz").read_bytes())
        recipes = {
            "lower/meta.yaml": f"""
                package: {{name: lower, version: 1}}
                source:
                  - {{url: {url}/source.tar.gz, sha256: {checksum}}}
                  - {{git_url: {self.served}/repository, folder: git}}
                requirements: {{host: [base], run: [base]}}
                test: {{commands: [test -e $PREFIX/lower]}}
            """,
            "lower/build.sh": "echo begun; cat download git/checkout $PREFIX/share/base.txt > $PREFIX/lower",
            "upper/meta.yaml": "package: {name: upper, version: 1}\nrequirements: {host: [lower]}",
            "upper/build.sh": "cp $PREFIX/lower $PREFIX/upper",
        }
        write_files(self.served, recipes)
        channels = ["--override-channels", "-c", f"{url}/channel"]
        return ["build", "--format", "tar.bz2,conda", *channels, self.served / "lower", self.served / "upper"]

    @staticmethod
    def check_built(output):
        listed = listed_packages(output)
        for name in ("lower", "upper"):
            for ending in ("tar.bz2", "conda"):
                assert listed[f"{name}-1-0.{ending}"][name] == DOWNLOAD + b"checkoutbase"
