"""Runs mypy on the given files, folder by folder, because scripts in different folders share names."""

import subprocess
import sys
from collections import defaultdict
from pathlib import Path


def main(files: list[str]) -> int:
    by_folder: dict[Path, list[str]] = defaultdict(list)
    for file in files:
        by_folder[Path(file).parent].append(file)
    runs = [subprocess.run(["mypy", "--no-error-summary", *group], check=False) for group in by_folder.values()]
    return max(run.returncode for run in runs)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
