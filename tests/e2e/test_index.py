import functools
import http.server
import json
import os
import runpy
import shutil
import threading
from pathlib import Path

import pytest
import zstandard
from harness import PEERS, ROOT, members, run
from installers import conda_files, wheel_files
from made_packages import conda_package, sha256, wheel


def listed(folder):
    index = json.loads((folder / "repodata.json").read_text())
    return index["packages"] | index["packages.conda"]


def assert_agrees_with_conda_index(pkgbuild, ours):
    theirs = shutil.copytree(ours, ours.with_name("theirs"), symlinks=True)
    assert pkgbuild.json("index", ours)["left_out"] == {}
    run(PEERS / "python", "-m", "conda_index", "--run-exports", "--threads", "1", theirs)
    subdirs = sorted(path.parent.name for path in theirs.glob("*/repodata.json"))
    assert subdirs == sorted(path.parent.name for path in ours.glob("*/repodata.json"))
    for subdir in subdirs:
        for name in ("repodata.json", "run_exports.json"):
            expected = json.loads((theirs / subdir / name).read_text())
            assert json.loads((ours / subdir / name).read_text()) == expected
            assert json.load(zstandard.open(ours / subdir / f"{name}.zst")) == expected


def test_300_real_packages_are_indexed_as_conda_index_does(pkgbuild, tmp_path):
    runpy.run_path(ROOT / "bench/index.py")["collect_real_packages"](tmp_path / "ours")
    assert len(list(tmp_path.glob("ours/*/*"))) == 300
    assert_agrees_with_conda_index(pkgbuild, tmp_path / "ours")


def test_unusual_metadata_is_indexed_as_conda_index_does(pkgbuild, tmp_path):
    folder = tmp_path / "ours/linux-64"
    conda_package(folder, "exports", info={"run_exports.json": {"strong": ["exports >=1.0,<2.0a0"]}})
    conda_package(folder, "both", license='Ünïcode\t"quoted" \\', has_prefix=True, features="gpu", extra={"a": [1.5]})
    conda_package(folder, "both", ending=".conda")
    conda_package(folder, "epoch", "1!2.0+cu126").rename(folder / "renamed-1-0.tar.bz2")
    conda_package(tmp_path / "ours/osx-arm64", subdir="osx-arm64")
    assert_agrees_with_conda_index(pkgbuild, tmp_path / "ours")


def test_a_file_replaced_with_the_same_size_and_time_is_read_again(pkgbuild, tmp_path):
    file = conda_package(tmp_path / "linux-64", text=b"aaa", ending=".conda")
    other = file.read_bytes().replace(b"\0\0!\0", b"\0\0#\0")  # Another date for each member.
    pkgbuild("index", tmp_path)
    before = file.stat()
    assert len(other) == before.st_size and other != file.read_bytes()
    with file.open("r+b") as stream:
        stream.write(other)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    pkgbuild("index", tmp_path)
    assert listed(file.parent)[file.name]["sha256"] == sha256(other)


def test_only_what_changed_is_read_and_written(pkgbuild, tmp_path):
    folder = tmp_path / "linux-64"
    stays, goes = conda_package(folder, "stays"), conda_package(folder, "goes")
    pkgbuild("index", tmp_path)
    written = (folder / "repodata.json").stat().st_ino
    pkgbuild("index", tmp_path)
    assert (folder / "repodata.json").stat().st_ino == written

    # A record that only the cache has shows that the package was not opened again.
    rows = (folder / ".pkgbuild-index").read_bytes().split(b"\n", 1)[1].replace(b'"build":"0"', b'"build":"cached"')
    (folder / ".pkgbuild-index").write_bytes(f"pkgbuild index cache 1 {sha256(rows)}\n".encode() + rows)
    goes.unlink()
    new = conda_package(folder, "new")
    pkgbuild("index", tmp_path)
    assert {name: record["build"] for name, record in listed(folder).items()} == {stays.name: "cached", new.name: "0"}

    (folder / ".pkgbuild-index").write_bytes((folder / ".pkgbuild-index").read_bytes()[:-9])
    pkgbuild("index", tmp_path)
    assert listed(folder)[stays.name]["build"] == "0"


def test_corrupt_packages_are_named_and_the_rest_installs(pkgbuild, tmp_path):
    folder = tmp_path / "my chännel/linux-64"
    conda_package(folder, "good", text=b"good")
    for ending in (".tar.bz2", ".conda"):
        cut = conda_package(folder, "cut", text=os.urandom(400_000), ending=ending)
        cut.write_bytes(cut.read_bytes()[:300_000])
    (folder / "empty-1-0.conda").touch()
    conda_package(folder, "listed", depends="not a list")
    conda_package(folder, "nameless", info={"index.json": {}})
    conda_package(folder, "odd").rename(folder / 'o"d\td-1-0.tar.bz2')

    done = pkgbuild("index", folder.parent, "--json")
    left_out = json.loads(done.stdout)["left_out"]
    assert len(left_out) == 6 and all(name in done.stderr for name in left_out)
    assert list(listed(folder)) == ["good-1.0-0.tar.bz2"]
    assert conda_files("conda", tmp_path, folder.parent.rename(tmp_path / "plain"), "good") == {"good": b"good"}


def test_stale_indexes_of_other_tools_go_and_a_users_own_page_stays(pkgbuild, tmp_path):
    folder = conda_package(tmp_path / "linux-64").parent
    (folder / "current_repodata.json").write_text("{}")
    (tmp_path / "index.html").write_text("my page")
    pkgbuild("index", tmp_path)
    assert not (folder / "current_repodata.json").exists()
    assert (tmp_path / "index.html").read_text() == "my page"


@pytest.fixture
def web(tmp_path):
    """Serves the test's folder, and gives its URL and the paths that were asked for."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}", asked
    server.shutdown()


@pytest.mark.parametrize(("tool", "root"), [("pip", "cu126"), ("uv", "cu126"), ("uv", "rocm7.2"), ("uv", "cpu")])
def test_each_root_installs_its_own_build(pkgbuild, tmp_path, web, tool, root):
    folder = tmp_path / "dist/wheels"
    for tag, local in {"cu126": "cu126.torch2.4", "cu130": "cu130", "rocm7.2": "rocm7.2", "cpu": "cpu"}.items():
        wheel(folder, "my_ext", f"1.0+{local}", text=tag.encode(), fields="Requires-Dist: helper\n")
    wheel(folder, "my_ext", "2.0", text=b"untagged")
    wheel(folder, "helper", text=b"plain")
    wheel(folder, "helper", "9.0", fields="Requires-Python: >=9\n")
    pkgbuild("index", "dist")

    url, asked = web
    installed = wheel_files(tool, tmp_path, "--index-url", f"{url}/dist/wheels/{root}/", "My.Ext")
    assert installed == {"my_ext": root.encode(), "helper": b"plain"}
    assert any(path.endswith(".whl.metadata") for path in asked)
    assert not any("helper-9.0" in path for path in asked)


def test_a_wheels_metadata_and_pages_follow_the_file(pkgbuild, tmp_path):
    folder = tmp_path / "wheelhouse"
    wheel(folder, version="1.0+cu126")
    pkgbuild("index", folder)
    file = wheel(folder, version="1.0+cu126", fields='Requires-Python: >=3.9"><script>\n')
    pkgbuild("index", folder)
    metadata = members(file)["demo-1.0+cu126.dist-info/METADATA"]
    page = (folder / "cu126/demo/index.html").read_text()
    assert Path(f"{file}.metadata").read_bytes() == metadata
    assert f'data-core-metadata="sha256={sha256(metadata)}"' in page and "<script>" not in page

    file.unlink()
    wheel(folder, version="1.0+cu130")
    pkgbuild("index", folder)
    assert sorted(path.name for path in folder.iterdir() if path.is_dir()) == ["cu130"]
    assert not Path(f"{file}.metadata").exists()


def test_a_missing_folder_is_bad_input_and_a_misplaced_package_is_pointed_out(pkgbuild, tmp_path):
    assert "nowhere" in pkgbuild("index", "nowhere", status=2).stderr
    conda_package(tmp_path / "flat")
    assert "linux-64" in pkgbuild("index", "flat").stderr
    assert listed(tmp_path / "flat/noarch") == {}


def records_in(channel):
    return json.loads((channel / "linux-64/repodata.json").read_text())


def test_repodata_patches_give_what_conda_index_gives_and_outlast_an_upload(pkgbuild, tmp_path):
    channel = tmp_path / "channel"
    for name in ("fixed", "revoked", "removed"):
        for ending in (".tar.bz2", ".conda"):
            conda_package(channel / "linux-64", name, depends=["zlib"], license="MIT", ending=ending)
    instructions = {
        "patch_instructions_version": 1,
        "packages": {"fixed-1.0-0.tar.bz2": {"depends": ["zlib <2"], "license": None}, "gone-1-0.tar.bz2": {}},
        "packages.conda": {"fixed-1.0-0.conda": {"constrains": ["xz <6"]}},
        "revoke": ["revoked-1.0-0.tar.bz2"],
        "remove": ["removed-1.0-0.tar.bz2"],
    }
    (channel / "linux-64/patch_instructions.json").write_text(json.dumps(instructions))
    run(PEERS / "python", "-m", "conda_index", channel)
    theirs = records_in(channel)

    pkgbuild("upload", "--to", channel, conda_package(tmp_path, "later"))
    ours = records_in(channel)
    del ours["packages"]["later-1.0-0.tar.bz2"]
    for record in [*theirs["packages"].values(), *theirs["packages.conda"].values()]:
        record.pop("indexed_timestamp", None)
    for part in ("packages", "packages.conda", "removed"):
        assert ours[part] == theirs[part]
    assert ours["packages.conda"]["fixed-1.0-0.conda"]["depends"] == ["zlib <2"]


def test_malformed_patches_are_named_and_leave_the_index_as_it_is(pkgbuild, tmp_path):
    conda_package(tmp_path / "channel/linux-64")
    pkgbuild("index", "channel")
    before = records_in(tmp_path / "channel")
    for text in ('{"packages": ', '{"packages": {"demo-1.0-0.tar.bz2": {"depends": "zlib"}}}', '{"Remove": []}'):
        (tmp_path / "channel/linux-64/patch_instructions.json").write_text(text)
        assert "patch_instructions.json" in pkgbuild("index", "channel", status=2).stderr
        assert records_in(tmp_path / "channel") == before


def test_a_new_style_package_is_listed_only_under_v3(pkgbuild, tmp_path):
    depends = ["pip", "python >=3.10,<4", "blas * mkl", 'zlib >=1[when="python>=3.12"]']
    conda_package(tmp_path / "channel/linux-64", "new", schema_version=3, depends=depends, ending=".conda")
    conda_package(tmp_path / "channel/linux-64", "old", schema_version=2)
    pkgbuild("index", "channel")
    repodata = records_in(tmp_path / "channel")
    assert list(repodata["packages"] | repodata["packages.conda"]) == ["old-1.0-0.tar.bz2"]
    assert repodata["info"]["repodata_revisions"] == {"v3": {"n_packages": 1}}
    assert repodata["v3"]["conda"]["new-1.0-0"]["depends"] == [
        "pip",
        'python[version=">=3.10,<4"]',
        'blas[build="mkl"]',
        'zlib[version=">=1",when="python>=3.12"]',
    ]


def test_uv_goes_by_the_upload_times_of_wheels(pkgbuild, tmp_path):
    old = wheel(tmp_path / "channel/wheels", version="1.0", text=b"old")
    wheel(tmp_path / "channel/wheels", version="2.0")
    os.utime(old, (1_700_000_000, 1_700_000_000))
    pkgbuild("index", "channel")
    index = (tmp_path / "channel/wheels/simple").as_uri()
    assert wheel_files("uv", tmp_path, "--index-url", index, "--exclude-newer", "2024-01-01", "demo") == {
        "demo": b"old"
    }
