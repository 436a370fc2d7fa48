"""Imports modules of the installed distribution named by the first argument: the further ones, or else its own."""

from __future__ import annotations

import mmap
import sys
from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import distribution
from pathlib import Path, PurePosixPath


def module_name(path: PurePosixPath) -> str | None:
    parts = [*path.parent.parts, path.name.split(".")[0]]
    if parts[-1] == "__init__":
        parts.pop()
    return ".".join(parts) if parts and all(part.isidentifier() for part in parts) else None


def top_level_modules(paths: Iterable[str]) -> list[str]:
    """The outermost packages, also those inside a namespace, and the Python files at the root."""
    files = [PurePosixPath(path) for path in paths]
    roots = [file for file in files if file.name == "__init__.py" or (file.suffix == ".py" and len(file.parts) == 1)]
    names = {name for file in roots if (name := module_name(file))}
    return sorted(name for name in names if not any(name.startswith(other + ".") for other in names))


def is_extension(file: Path) -> bool:
    """Libraries for ctypes or torch.ops are named like modules, but have no function to initialise one."""
    if file.suffix != ".so" or file.stat().st_size == 0:
        return False
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as contents:
        return contents.find(b"PyInit_" + file.name.split(".")[0].encode() + b"\0") >= 0


def main() -> None:
    files = distribution(sys.argv[1]).files or []
    extensions = [module_name(file) for file in files if is_extension(Path(str(file.locate())))]
    del sys.path[0]
    for name in sys.argv[2:] or [*top_level_modules(map(str, files)), *filter(None, extensions)]:
        print("import", name, flush=True)
        import_module(name)


if __name__ == "__main__":
    main()
