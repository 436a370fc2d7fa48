"""Builds recipes with pkgbuild and with their own tool, and compares the packages' file lists and index.json.

    python bench/compare_builds.py FOLDER... --work DIR

Each FOLDER is a recipe, or holds recipes. conda-build builds a meta.yaml and rattler-build a recipe.yaml; both must
be on PATH. Their results stay in DIR, so a second run costs only pkgbuild's builds. A recipe that its own tool does
not build is not counted. The order of requirements, runs of spaces in them, and the timestamp do not matter.
The exit status is 1 if fewer than --target percent of the others agree.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

DEFAULT_PROGRAM = Path(__file__).resolve().parent.parent / "build" / "bin" / "pkgbuild"
RECIPE_FILES = ("recipe.yaml", "meta.yaml")

# What only one tool writes about itself and the machine.
OWN_INFO = ("info/pkgbuild/", "info/git", "info/recipe_log.", "info/used_build_tool.json")


@dataclass(frozen=True)
class Package:
    index: dict[str, Any]
    # Each path, with its link target or its way of embedding the prefix.
    files: dict[str, str]
    info: frozenset[str]


def recipe_file(folder: Path) -> Path | None:
    return next((folder / name for name in RECIPE_FILES if (folder / name).is_file()), None)


def find_recipes(folders: list[Path]) -> list[Path]:
    candidates = [c for folder in folders for c in ([folder] if recipe_file(folder) else sorted(folder.iterdir()))]
    return [file.resolve() for file in map(recipe_file, candidates) if file]


def title(recipe: Path) -> str:
    return f"{recipe.parent.parent.name}/{recipe.parent.name}"


def run(command: list[str], log: Path, seconds: int, environment: dict[str, str]) -> bool:
    with log.open("ab") as output:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent,
            env={**os.environ, **environment},
            start_new_session=True,
        )
        try:
            return child.wait(seconds) == 0
        except subprocess.TimeoutExpired:
            output.write(f"\nstopped at the time limit of {seconds} s\n".encode())
            return False
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
                child.wait()


def build_with_peer(recipe: Path, folder: Path, options: argparse.Namespace) -> bool:
    """Whether the recipe's own tool builds it. The packages are left below `folder`."""
    verdict = folder / "built.json"
    if verdict.exists():
        return bool(json.loads(verdict.read_text()))
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        output = Path(scratch, "output")
        if recipe.name == "meta.yaml":
            command = ["conda-build", str(recipe.parent), "--override-channels", "--no-anaconda-upload"]
            command += ["--croot", f"{scratch}/root", "--output-folder", str(output), "--package-format", "1"]
            command += ["--no-test", "--cache-dir", str(options.work / "sources")]
        else:
            command = ["rattler-build", "build", "--recipe", str(recipe), "--output-dir", str(output)]
            command += ["--package-format", "tar-bz2", "--test", "skip", "--experimental"]
        environment = {"CONDA_CHANNELS": options.channel, "CONDA_LOCAL_REPODATA_TTL": "86400"}
        built = run([*command, "-c", options.channel], folder / "log", options.time_limit, environment)
        for package in output.glob("*/*.tar.bz2"):
            (folder / package.parent.name).mkdir(exist_ok=True)
            package.rename(folder / package.parent.name / package.name)
    verdict.write_text(json.dumps(built))
    return built


def build_with_pkgbuild(recipe: Path, folder: Path, options: argparse.Namespace) -> bool:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    command = [str(options.program), "build", str(recipe), "--output-folder", str(folder), "--no-cache"]
    command += ["--override-channels", "-c", options.channel, *([] if options.test else ["--no-test"])]
    return run([*command, *options.argument], folder / "log", options.time_limit, {})


def read_package(file: Path) -> Package:
    with tarfile.open(file) as tar:
        members = {member.name: member for member in tar if not member.isdir()}

        def load(name: str) -> Any:
            stream = tar.extractfile(members[name])
            assert stream is not None
            return json.load(stream)

        index = load("info/index.json")
        modes = {entry["_path"]: entry.get("file_mode") for entry in load("info/paths.json")["paths"]}
    del index["timestamp"]
    for key in ("depends", "constrains"):
        index[key] = sorted(" ".join(spec.split()) for spec in index.get(key, []))
    files = {
        name: f"link to {member.linkname}" if member.issym() else f"prefix: {modes.get(name)}"
        for name, member in members.items()
        if not name.startswith("info/")
    }
    info = frozenset(name for name in members if name.startswith("info/") and not name.startswith(OWN_INFO))
    return Package(index, files, info)


def read_packages(folder: Path) -> dict[str, Package]:
    return {f"{file.parent.name}/{file.name}": read_package(file) for file in folder.glob("*/*.tar.bz2")}


def compare_maps(theirs: dict[str, Any], ours: dict[str, Any]) -> list[str]:
    return [
        f"{key}: theirs {theirs.get(key, 'absent')!r}, ours {ours.get(key, 'absent')!r}"
        for key in sorted(theirs.keys() | ours.keys())
        if (key in theirs, theirs.get(key)) != (key in ours, ours.get(key))
    ]


def compare(theirs: dict[str, Package], ours: dict[str, Package], with_info: bool) -> list[str]:
    differences = [f"{name}: only theirs" for name in sorted(theirs.keys() - ours.keys())]
    differences += [f"{name}: only ours" for name in sorted(ours.keys() - theirs.keys())]
    for name in sorted(theirs.keys() & ours.keys()):
        a, b = theirs[name], ours[name]
        found = compare_maps(a.index, b.index) + compare_maps(a.files, b.files)
        if with_info:
            found += compare_maps(dict.fromkeys(a.info, "present"), dict.fromkeys(b.info, "present"))
        differences += [f"{name}: {difference}" for difference in found]
    return differences


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--work", type=Path, required=True, help="keeps packages and logs")
    parser.add_argument("--program", type=Path, default=DEFAULT_PROGRAM)
    parser.add_argument("--argument", action="append", default=[], help="a further argument for pkgbuild")
    parser.add_argument("--channel", default="conda-forge")
    parser.add_argument("--sample", type=int, help="compare this many recipes, picked by --seed")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--target", type=float, default=90)
    parser.add_argument("--time-limit", type=int, default=300, help="seconds for one build")
    parser.add_argument("--peers-only", action="store_true", help="only build with the recipes' own tools")
    parser.add_argument("--test", action="store_true", help="pkgbuild's packages must also pass their tests")
    parser.add_argument("--info", action="store_true", help="also compare the names of the files in info/")
    options = parser.parse_args()
    options.work = options.work.resolve()
    options.program = options.program.resolve()
    return options


def main() -> int:
    options = parse_options()
    recipes = find_recipes(options.folders)
    if options.sample is not None:
        recipes = random.Random(options.seed).sample(recipes, min(options.sample, len(recipes)))
    compared = agreed = 0
    for recipe in recipes:
        theirs, ours = (options.work / side / title(recipe) for side in ("theirs", "ours"))
        if not build_with_peer(recipe, theirs, options):
            print(f"not counted  {title(recipe)}: its own tool fails", flush=True)
            continue
        if options.peers_only:
            print(f"built        {title(recipe)}", flush=True)
            continue
        if build_with_pkgbuild(recipe, ours, options):
            differences = compare(read_packages(theirs), read_packages(ours), options.info)
        else:
            differences = ["pkgbuild fails:", *(ours / "log").read_text(errors="replace").splitlines()[-6:]]
        compared += 1
        agreed += not differences
        heading = f"{'differs' if differences else 'agrees':12} {title(recipe)}"
        print(heading, *differences[:12], sep="\n    ", flush=True)
    if options.peers_only:
        return 0
    print(f"{agreed} of {compared} agree")
    return 0 if compared and 100 * agreed >= options.target * compared else 1


if __name__ == "__main__":
    sys.exit(main())
