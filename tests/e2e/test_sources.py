"""Sources, fetched from servers on loopback."""

import hashlib
import random
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cluster import wait_until
from harness import index_of, members, run, write_files
from loopback import NOWHERE, Server, files_of
from nightly_project import free_port

PAYLOAD = random.Random(1).randbytes(400_000)
SHA256 = hashlib.sha256(PAYLOAD).hexdigest()


class Files(BaseHTTPRequestHandler):
    """Serves PAYLOAD with ranges. While `server.go_on` is clear, it stops halfway."""

    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        self.server.requests.append((self.path, start))
        if self.path.startswith("/gone"):
            self.send_error(404)
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(PAYLOAD) - start))
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(PAYLOAD) - 1}/{len(PAYLOAD)}")
        self.end_headers()
        middle = max(start, len(PAYLOAD) // 2)
        self.wfile.write(PAYLOAD[start:middle])
        self.server.go_on.wait(60)
        self.wfile.write(PAYLOAD[middle:])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        server.requests, server.go_on = [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.go_on.set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.go_on.set()
        server.shutdown()


@pytest.fixture
def cache(pkgbuild, tmp_path):
    pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(tmp_path / "cache")
    return tmp_path / "cache"


def recipe(folder, source, version="1"):
    """A recipe whose package holds its work folder's files under `src`."""
    script = 'mkdir "$PREFIX/src" && cp -r ./* "$PREFIX/src"'
    text = f"package:\n  name: x\n  version: {version}\nsource: {source}\nbuild:\n  script: {script}\n"
    return write_files(folder, {"meta.yaml": text})


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always"]
    return run("git", *identity, *arguments, cwd=folder).stdout.strip()


def commit(folder, files):
    write_files(folder, files)
    git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--message=Change")


@pytest.mark.usefixtures("cache")
def test_git_goes_through_the_proxy_of_its_host(pkgbuild, tmp_path):
    commit(tmp_path / "served", {"file": "1"})
    git(tmp_path / "served", "update-server-info")

    with Server(files_of(tmp_path / "served")) as proxy:
        write_files(tmp_path, {"condarc": f"proxy_servers:\n  http://127.0.0.1: {proxy.url}\n"})
        pkgbuild.env |= {"CONDARC": str(tmp_path / "condarc"), "no_proxy": "", "NO_PROXY": ""}
        [package] = pkgbuild.build(recipe(tmp_path / "r", f"{{git_url: '{NOWHERE}/.git'}}"))
    assert members(package)["src/file"] == b"1"


def test_a_download_comes_from_the_first_mirror_that_has_it_and_then_from_the_cache(pkgbuild, server, cache, tmp_path):
    source = f"{{url: ['{server.url}/gone/a.bin', '{server.url}/a.bin'], sha256: {SHA256}}}"
    for version in "12":
        [package] = pkgbuild.build(recipe(tmp_path / "r", source, version))
        assert members(package)["src/a.bin"] == PAYLOAD
    assert server.requests == [("/gone/a.bin", 0), ("/a.bin", 0)]

    [cached] = cache.rglob("downloads/*/a.bin")
    cached.write_bytes(b"damaged")
    [package] = pkgbuild.build(recipe(tmp_path / "r", source, "3"))
    assert members(package)["src/a.bin"] == PAYLOAD


def test_a_killed_download_is_resumed(pkgbuild, server, cache, tmp_path):
    folder = recipe(tmp_path / "r", f"{{url: '{server.url}/a.bin', sha256: {SHA256}}}")
    server.go_on.clear()
    with pkgbuild.start(folder) as process:
        wait_until(lambda: any(file.stat().st_size for file in cache.rglob(".partial")))
        process.kill()
    server.go_on.set()
    [package] = pkgbuild.build(folder)
    assert members(package)["src/a.bin"] == PAYLOAD
    assert [start > 0 for _, start in server.requests] == [False, True]


@pytest.mark.usefixtures("cache")
def test_builds_that_run_at_once_share_one_download(pkgbuild, server, tmp_path):
    source = f"{{url: '{server.url}/a.bin', sha256: {SHA256}}}"
    server.go_on.clear()
    builds = [pkgbuild.start(recipe(tmp_path / version, source, version)) for version in "123"]
    wait_until(lambda: server.requests)
    server.go_on.set()
    for build in builds:
        output, _ = build.communicate()
        assert build.returncode == 0, output
    assert len(server.requests) == 1


def test_a_wrong_checksum_is_named_and_leaves_nothing(pkgbuild, server, cache, tmp_path):
    url = server.url.replace("//", "//user:hunter2@")
    failed = pkgbuild(recipe(tmp_path / "r", f"{{url: '{url}/a.bin', sha256: {'a' * 64}}}"), status=2)
    assert SHA256 in failed.stderr and "meta.yaml:4" in failed.stderr
    assert "hunter2" not in failed.stderr
    assert not [*cache.glob("downloads/*/*"), *tmp_path.glob("dist/*/*.tar.bz2")]


def test_the_usual_archive_types_are_unpacked(pkgbuild, tmp_path):
    write_files(tmp_path, {"top/file": "inside"})
    types = ["tar", "tar.gz", "tgz", "tar.bz2", "tar.xz", "tar.zst", "zip", "7z"]
    flags = {"gz": "z", "tgz": "z", "bz2": "j", "xz": "J"}
    formats = {"zip": ["--format=zip"], "7z": ["--format=7zip"], "tar.zst": ["--zstd"]}
    for kind in types:
        mode = "cf" + flags.get(kind.split(".")[-1], "")
        run("cmake", "-E", "tar", mode, f"a.{kind}", *formats.get(kind, []), "top", cwd=tmp_path)
    sources = ", ".join(f"{{url: ../a.{kind}, folder: {kind}}}" for kind in types)
    [package] = pkgbuild.build(recipe(tmp_path / "r", f"[{sources}]"))
    assert {kind: members(package)[f"src/{kind}/file"] for kind in types} == dict.fromkeys(types, b"inside")


@pytest.mark.usefixtures("cache")
def test_a_served_repository_is_followed_and_a_pinned_commit_needs_no_server(pkgbuild, tmp_path):
    served = tmp_path / "served"
    commit(served / "inner", {"inner": "1"})
    commit(served / "outer", {"outer": "1"})
    git(served / "outer", "tag", "2.5")
    git(served / "outer", "submodule", "add", "../inner", "sub")
    commit(served / "outer", {})
    first = git(served / "outer", "rev-parse", "HEAD")
    port = free_port()

    def build(revision):
        source = f"{{git_url: 'git://127.0.0.1:{port}/outer', git_rev: {revision}}}"
        [package] = pkgbuild.build(recipe(tmp_path / "r", source, "{{ GIT_DESCRIBE_TAG }}.{{ GIT_DESCRIBE_NUMBER }}"))
        return index_of(package)["version"], members(package)["src/outer"], members(package)["src/sub/inner"]

    daemon_program = git(tmp_path, "--exec-path") + "/git-daemon"
    options = ["--export-all", "--verbose", "--listen=127.0.0.1", f"--port={port}", f"--base-path={served}"]
    with subprocess.Popen([daemon_program, *options], stderr=subprocess.PIPE) as daemon:
        try:
            assert b"Ready" in daemon.stderr.readline()
            assert build("main") == ("2.5.1", b"1", b"1")
            commit(served / "outer", {"outer": "2"})
            assert build("main") == ("2.5.2", b"2", b"1")
        finally:
            daemon.kill()
    assert build(first) == ("2.5.1", b"1", b"1")


def test_a_recipe_takes_its_version_from_a_repository(pkgbuild, tmp_path):
    commit(tmp_path / "project", {"a": "1"})
    git(tmp_path / "project", "tag", "v1.10")
    commit(tmp_path / "project", {"a": "2"})
    text = """
        package:
          name: x
          version: ${{ git.latest_tag("..")[1:] }}
        build:
          string: ${{ git.latest_tag_rev("..") }}_${{ git.head_rev("..") }}
    """
    [output] = pkgbuild.json("render", write_files(tmp_path / "project/recipe", {"recipe.yaml": text}))
    assert output["version"] == "1.10"
    assert output["build"].split("_") == git(tmp_path / "project", "rev-parse", "v1.10", "HEAD").split()
