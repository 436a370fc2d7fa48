"""Checks that each module includes only modules of lower rows, and that libraries stay where they are confined."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The first part of a library's header path, and the modules whose sources may include it.
CONFINED = {
    "CLI": {"cli"},
    "archive.h": {"archive"},
    "boost": {"base"},
    "curl": {"net"},
    "iconv.h": {"base"},
    "magic.h": {"base"},
    "mamba": {"spec", "env"},
    "nlohmann": {"base"},
    "openssl": {"base"},
    "pcre2.h": {"base"},
    "toml++": {"recipe"},
    "yaml-cpp": {"yaml"},
}


def module_rows() -> dict[str, int]:
    lines = (ROOT / "cmake/rows.txt").read_text().splitlines()
    return {module: row for row, line in enumerate(lines) if not line.startswith("#") for module in line.split()}


def faults_in(file: Path, module: str, rows: dict[str, int]) -> Iterator[str]:
    for number, line in enumerate(file.read_text().splitlines(), 1):
        place = f"{file.relative_to(ROOT)}:{number}"
        if (ours := re.match(r'#include "(?:pkgbuild/)?(\w+)/', line)) and ours[1] in rows:
            if ours[1] != module and rows[ours[1]] >= rows[module]:
                yield f"{place}: {module} may not use {ours[1]}, which is not in a lower row"
        elif (theirs := re.match(r"#include <([^/>]+)", line)) and theirs[1] in CONFINED:
            if module not in CONFINED[theirs[1]] or file.is_relative_to(ROOT / "include"):
                yield f"{place}: {theirs[1]} is confined to the sources of {', '.join(sorted(CONFINED[theirs[1]]))}"


def main() -> int:
    rows = module_rows()
    faults = [
        fault
        for parent in (ROOT / "src", ROOT / "include/pkgbuild")
        for file in sorted(parent.rglob("*.[ch]pp"))
        for fault in faults_in(file, file.relative_to(parent).parts[0], rows)
    ]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
