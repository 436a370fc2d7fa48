"""Compiles the files that its argument lists, separated by NUL, to the same bytes in every build.

It runs in $PREFIX under the host environment's Python, which may be as old as 2.7.
"""

import os
import py_compile
import sys

# The order of a set's items in the bytecode follows their hashes.
if os.environ.get("PYTHONHASHSEED") != "0":
    os.environ["PYTHONHASHSEED"] = "0"
    os.execv(sys.executable, [sys.executable, "-BS", "-Wignore"] + sys.argv)

# Since Python 3.7, this makes a .pyc file name its source by hash instead of by time.
os.environ.setdefault("SOURCE_DATE_EPOCH", "0")

with open(sys.argv[1], "rb") as listing:
    names = listing.read().split(b"\0")

for name in names:
    path = getattr(os, "fsdecode", str)(name)
    try:
        py_compile.compile(path, doraise=True)
    except (OSError, py_compile.PyCompileError):
        # Packages ship templates, and tests of bad syntax.
        sys.stderr.write("not compiled: " + repr(path) + "\n")
