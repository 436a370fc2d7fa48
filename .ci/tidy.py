"""Runs clang-tidy on the project's C++, with gcc's precompiled headers replaced by clang's own."""

import argparse
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def clang_flags(command: str) -> tuple[list[str], str]:
    """The flags that matter for parsing, and the precompiled header that the command uses, if any."""
    compiler, *words = shlex.split(command)
    triple = Path(compiler).name.removesuffix("-g++")
    flags = [f"--target={triple}", f"--sysroot={Path(compiler).parent.parent / triple / 'sysroot'}"]
    flags.append(f"--gcc-toolchain={Path(compiler).parent.parent}")
    header = ""
    for word, following in zip(words, [*words[1:], ""]):
        if word == "-isystem":
            flags += [word, following]
        elif word == "-include":
            header = following
        elif word.startswith(("-I", "-D", "-std=", "-pthread")):
            flags.append(word)
    return flags, header


def precompile(header: str, flags: list[str], folder: Path) -> Path:
    output = folder / f"{Path(header).parent.name}.pch"
    command = [
        "clang-22",
        "--driver-mode=g++",
        *flags,
        "-w",
        "-fpch-instantiate-templates",
        "-x",
        "c++-header",
        header,
        "-o",
        str(output),
    ]
    subprocess.run(command, check=True)
    return output


def is_wanted(unit: Path, wanted: set[Path]) -> bool:
    """A unit is one source file, or a generated file that includes all those of a folder."""
    return not wanted or unit in wanted or any(f'"{file}"' in unit.read_text() for file in wanted)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("files", nargs="*", type=Path, help="the default is all of them")
    options = parser.parse_args()
    build = options.build.resolve()
    wanted = {file.resolve() for file in options.files}

    units: dict[Path, list[str]] = {}
    precompiled: dict[str, Path] = {}
    entries = json.loads((build / "compile_commands.json").read_text())
    for entry in entries:
        flags, header = clang_flags(entry["command"])
        file = Path(entry["file"])
        if (file.is_relative_to(build) and file.parent.name != "Unity") or not is_wanted(file, wanted):
            continue
        if header and header not in precompiled:
            own = next(other for other in entries if other["file"] == header + ".cxx")
            precompiled[header] = precompile(header, clang_flags(own["command"])[0], build)
        units[file] = [*flags, "-include-pch", str(precompiled[header])] if header else flags

    def check(file: Path) -> bool:
        run = subprocess.run(["clang-tidy", "--quiet", file, "--", *units[file]], capture_output=True, text=True)
        print(run.stdout or (run.stderr if run.returncode else ""), end="", flush=True)
        return run.returncode == 0

    with ThreadPoolExecutor(options.jobs) as pool:
        passed = list(pool.map(check, sorted(units, key=lambda file: -file.stat().st_size)))
    print(f"clang-tidy: {passed.count(False)} of {len(passed)} units have findings", file=sys.stderr)
    return 0 if passed and all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
