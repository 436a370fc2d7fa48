"""Turns an installed pkgbuild into a folder that needs only glibc: adds its libraries, programs and licences."""

from __future__ import annotations

import json
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
# By package, where the program has another name.
PROGRAM_NAMES = {"bubblewrap": "bwrap"}
# Their code is in the program itself, so no file of theirs is copied.
COMPILED_IN = ("cli11", "libboost-headers", "nlohmann_json", "tomlplusplus", "xxhash", "sysroot_linux")

# git looks for its parts in a folder that was fixed when it was compiled, unless it is told.
GIT = """#!/bin/sh
export GIT_EXEC_PATH="${0%/*}/git-core" GIT_TEMPLATE_DIR=
exec "$GIT_EXEC_PATH/git" "$@"
"""
# A wheel cannot hold links, so the other names of git's two programs are scripts.
GIT_ALIASES = {"git-remote-https": "git-remote-http", "git-upload-pack": "git upload-pack"}


def programs_that_pkgbuild_runs() -> list[str]:
    section = (ROOT / "environment.yml").read_text().split("# Programs that pkgbuild runs\n")[1].split("  #")[0]
    return [PROGRAM_NAMES.get(name, name) for name in re.findall(r"- ([\w-]+)", section)]


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def write_script(file: Path, text: str) -> None:
    file.write_text(text)
    file.chmod(0o755)


class Bundle:
    def __init__(self, folder: Path, environment: Path) -> None:
        self.folder = folder
        self.environment = environment
        # Relative to the environment.
        self.taken: set[str] = set()

    def take(self, name: str, to: str) -> None:
        """Copies a program or library of the environment."""
        target = self.folder / to
        if target.exists():
            return
        source = (self.environment / name).resolve()
        self.taken.add(str(source.relative_to(self.environment.resolve())))
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
        self.detach(target)

    def detach(self, file: Path) -> None:
        """Makes a binary independent of the environment."""
        patchelf = self.environment / "bin/patchelf"
        [strip] = self.environment.glob("bin/*-conda-linux-gnu-strip")
        output_of(strip, "--strip-unneeded", file)
        # The environment's path must not lead anywhere on a user's machine, where someone else could create it.
        # As many slashes name the root, so git's settings are then /etc/gitconfig.
        prefix = bytes(self.environment)
        file.write_bytes(file.read_bytes().replace(prefix, b"/" * len(prefix)))
        steps_up = "../" * (len(file.relative_to(self.folder).parts) - 1)
        output_of(patchelf, "--force-rpath", "--set-rpath", f"$ORIGIN/{steps_up}lib", file)
        for library in output_of(patchelf, "--print-needed", file).split():
            if (self.environment / "lib" / library).exists():
                self.take(f"lib/{library}", f"lib/{library}")

    def add_git(self) -> None:
        self.take("bin/git", "libexec/git-core/git")
        self.take("libexec/git-core/git-remote-http", "libexec/git-core/git-remote-http")
        write_script(self.folder / "libexec/git", GIT)
        for name, command in GIT_ALIASES.items():
            write_script(self.folder / "libexec/git-core" / name, f'#!/bin/sh\nexec "${{0%/*}}/"{command} "$@"\n')

    def add_certificates(self) -> None:
        self.taken.add("ssl/cacert.pem")
        shutil.copy(self.environment / "ssl/cacert.pem", self.folder / "share/pkgbuild/cacert.pem")

    def packages(self) -> list[dict[str, Any]]:
        records = [json.loads(file.read_text()) for file in sorted(self.environment.glob("conda-meta/*.json"))]
        return [each for each in records if self.taken & set(each["files"]) or each["name"].startswith(COMPILED_IN)]

    def add_licences(self) -> None:
        """With each package's recipe, which names its sources and holds its patches."""
        licences = self.folder / "share/licenses"
        rows = ["# What this holds", "", "Each folder has a conda-forge package's licence and recipe.", ""]
        rows += ["| Package | Version | Licence |", "|---|---|---|"]
        for package in self.packages():
            info = Path(package["extracted_package_dir"], "info")
            if not info.is_dir():
                raise SystemExit(f"{info} is gone; remove {self.environment}, so that ./dev makes it again")
            for part in ("licenses", "recipe"):
                if (info / part).is_dir():
                    shutil.copytree(info / part, licences / package["name"] / part)
            for file in (file for file in package["files"] if file.startswith("share/licenses/")):
                (licences / package["name"] / "licenses").mkdir(parents=True, exist_ok=True)
                shutil.copy(self.environment / file, licences / package["name"] / "licenses")
            rows.append(f"| {package['name']} | {package['version']} | {package['license']} |")
        (licences / "README.md").write_text("\n".join(rows) + "\n")
        shutil.copy(ROOT / "LICENSE", self.folder)


def complete(folder: Path, environment: Path) -> None:
    """`folder` holds what `cmake --install` put there, and `environment` is the one that it was built in."""
    bundle = Bundle(folder, environment)
    bundle.detach(folder / "bin/pkgbuild")
    for program in programs_that_pkgbuild_runs():
        if program == "git":
            bundle.add_git()
        else:
            bundle.take(f"bin/{program}", f"libexec/{program}")
    bundle.add_certificates()
    bundle.add_licences()
