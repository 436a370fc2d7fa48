"""`pkgbuild pack`, with its results read by other tools."""

import bz2
import hashlib
import json
import os
import sys
import tarfile
import zipfile

import pytest
from harness import PEERS, run, write_files

GIB = 1 << 30
WHEEL = "demo-1-py3-none-any.whl"


def unpacked_package(folder):
    index = {"name": "demo", "version": "1", "build": "0", "build_number": 0, "timestamp": 1_700_000_000_123}
    return write_files(folder, {"info/index.json": json.dumps(index), "bin/a tool": "text", "share/é": "accent"})


def unpacked_wheel(folder):
    files = {
        "demo-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1\n",
        "demo-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "demo/z_last.py": "answer = 42\n",
    }
    return write_files(folder, files)


def write_sparse(path, size):
    with path.open("wb") as file:
        file.seek(size - 3)
        file.write(b"end")


def ending_of(path):
    with path.open("rb") as file:
        file.seek(-3, os.SEEK_END)
        return file.tell() + 3, file.read()


@pytest.mark.parametrize("name", ["demo-1-0.tar.bz2", "demo-1-0.conda"])
def test_cph_unpacks_what_was_packed_and_packing_that_gives_the_same_bytes(pkgbuild, tmp_path, name):
    folder = unpacked_package(tmp_path / "dépôt local")
    (folder / "bin/link").symlink_to("a tool")
    first = pkgbuild.json("pack", folder, "-o", name, "--threads", "1")
    assert first["sha256"] == hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()

    run(PEERS / "cph", "extract", tmp_path / name, "--dest", tmp_path / "again")
    assert (tmp_path / "again/share/é").read_text() == "accent"
    assert os.readlink(tmp_path / "again/bin/link") == "a tool"
    second = pkgbuild.json("pack", "again", "-o", f"other/{name}", "--threads", "3", env={"TZ": "Asia/Tokyo"})
    assert second["sha256"] == first["sha256"]


def test_a_tar_bz2_is_one_stream_that_starts_with_info(pkgbuild, tmp_path):
    (unpacked_package(tmp_path / "in") / "blocks").write_text("".join(map(str, range(500_000))))
    pkgbuild("pack", "in", "-o", "demo-1-0.tar.bz2", env={"SOURCE_DATE_EPOCH": "1234"})
    stream = bz2.BZ2Decompressor()
    stream.decompress((tmp_path / "demo-1-0.tar.bz2").read_bytes())
    assert (stream.eof, stream.unused_data) == (True, b"")
    with tarfile.open(tmp_path / "demo-1-0.tar.bz2") as tar:
        assert tar.getnames()[0] == "info/index.json"
        assert {(m.mtime, m.uid, m.gid, m.uname) for m in tar} == {(1234, 0, 0, "")}


def test_the_level_changes_the_size_of_a_wheel_and_a_conda_package(pkgbuild, tmp_path):
    for folder, name in ((unpacked_wheel(tmp_path / "w"), WHEEL), (unpacked_package(tmp_path / "c"), "demo-1-0.conda")):
        (folder / "words").write_text(" ".join(f"word{n * n % 9973}" for n in range(50_000)))
        sizes = [pkgbuild.json("pack", folder, "-o", name, "--compression-level", n)["size"] for n in (1, 9)]
        assert sizes[0] > sizes[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent", "-o", "a-1-0.conda"], "there is no folder absent"),
        (["in"], "needs -o FILE"),
        (["in", "-o", "a.zip"], "ends in .tar.bz2, .conda or .whl"),
        (["in/bin", "-o", "a-1-0.conda"], "has no info/index.json"),
        (["in", "-o", "a-1-0.conda", "--compression-level", "23"], "levels are 1 to 22"),
    ],
)
def test_bad_input_is_named_and_leaves_no_file(pkgbuild, tmp_path, arguments, message):
    unpacked_package(tmp_path / "in")
    assert message in pkgbuild("pack", *arguments, status=2).stderr
    assert os.listdir(tmp_path) == ["in"]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["demo-1-0.tar.bz2", "demo-1-0.conda"])
def test_cph_reads_a_payload_past_4_gib(pkgbuild, tmp_path, name):
    write_sparse(unpacked_package(tmp_path / "in") / "huge", 4 * GIB + 5)
    pkgbuild("pack", "in", "-o", name, "--compression-level", "1")
    run(PEERS / "cph", "extract", tmp_path / name, "--dest", tmp_path / "out")
    assert ending_of(tmp_path / "out/huge") == (4 * GIB + 5, b"end")
    assert (tmp_path / "out/share/é").read_text() == "accent"
    (tmp_path / "out/huge").unlink()


@pytest.mark.slow
@pytest.mark.parametrize("level", [0, 1])
def test_unzip_pip_and_uv_read_a_wheel_past_4_gib(pkgbuild, tmp_path, level):
    """Stored, the small member lies beyond the 4 GiB offset; deflated, only the large one's size needs ZIP64."""
    write_sparse(unpacked_wheel(tmp_path / "in") / "demo/huge", 4 * GIB + 5)
    pkgbuild("pack", "in", "-o", WHEEL, "--compression-level", level)
    wheel = tmp_path / WHEEL
    with zipfile.ZipFile(wheel) as archive:
        assert (archive.getinfo("demo/z_last.py").header_offset > 4 * GIB) == (level == 0)
    assert run("unzip", "-p", wheel, "demo/z_last.py").stdout == "answer = 42\n"
    run("unzip", "-tq", wheel)
    pip = [PEERS / "pip", "install"]
    uv = [PEERS / "uv", "pip", "install", "--no-cache", "--python", sys.executable]
    for name, installer in (("pip", pip), ("uv", uv)):
        run(*installer, "--no-index", "--target", tmp_path / name, wheel)
        assert ending_of(tmp_path / name / "demo/huge") == (4 * GIB + 5, b"end")
        assert (tmp_path / name / "demo/z_last.py").read_text() == "answer = 42\n"
        (tmp_path / name / "demo/huge").unlink()
    wheel.unlink()
