"""Small conda packages and wheels, written without pkgbuild."""

import base64
import bz2
import hashlib
import io
import json
import tarfile
import zipfile

import zstandard


def tar(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def conda_package(folder, name="demo", version="1.0", build="0", *, text=b"new", ending=".tar.bz2", info=(), **index):
    """A package that installs `text` as share/NAME.txt. Further keywords go into index.json."""
    index = {"build_number": 0, "depends": [], "subdir": "linux-64", "arch": "x86_64", "platform": "linux"} | index
    index |= {"name": name, "version": version, "build": build, "timestamp": 1700000000000}
    path = f"share/{name}.txt"
    entry = {"_path": path, "path_type": "hardlink", "sha256": sha256(text), "size_in_bytes": len(text)}
    documents = {
        "index.json": index,
        "paths.json": {"paths": [entry], "paths_version": 1},
        "about.json": {"summary": "A demonstration", "license": "MIT", "home": "https://example.org"},
    } | dict(info)
    metadata = {f"info/{key}": json.dumps(value).encode() for key, value in documents.items()}
    metadata["info/files"] = path.encode()

    stem = f"{name}-{version}-{build}"
    file = folder / (stem + ending)
    folder.mkdir(parents=True, exist_ok=True)
    if ending == ".tar.bz2":
        file.write_bytes(bz2.compress(tar(metadata | {path: text}), 1))
        return file
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("metadata.json"), '{"conda_pkg_format_version": 2}')
        archive.writestr(zipfile.ZipInfo(f"pkg-{stem}.tar.zst"), zstandard.compress(tar({path: text}), 1))
        archive.writestr(zipfile.ZipInfo(f"info-{stem}.tar.zst"), zstandard.compress(tar(metadata), 1))
    return file


def wheel(folder, name="demo", version="1.0", *, text=b"new", tag="py3-none-any", fields=""):
    """A wheel that installs NAME/data.txt. `fields` are further lines of METADATA."""
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}/data.txt": text,
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        f"Summary: A demonstration\n{fields}\nThe long description.\n".encode(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: true\nTag: {tag}\n".encode(),
    }
    rows = [
        f"{path},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for path, data in files.items()
    ]
    files[f"{info}/RECORD"] = "".join([*rows, f"{info}/RECORD,,\n"]).encode()
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / f"{name}-{version}-{tag}.whl"
    with zipfile.ZipFile(file, "w") as archive:
        for path, data in files.items():
            archive.writestr(zipfile.ZipInfo(path), data)
    return file


def sha256(data):
    return hashlib.sha256(data).hexdigest()
