"""A build meets a full filesystem, a cut download or a cut connection to Docker, and the next one succeeds."""

import contextlib
import os
import re
import select
import shutil
import socket
import socketserver
import subprocess
import threading
from pathlib import Path

import images
import pytest
from aftermath import Stack, containers_with, leftovers, listed_packages
from harness import PROGRAM, run, write_files
from loopback import Server
from made_packages import conda_package


@pytest.fixture
def stack(pkgbuild, tmp_path):
    pkgbuild.env |= {"PKGBUILD_CACHE_DIR": str(tmp_path / "cache"), "CONDA_REMOTE_BACKOFF_FACTOR": "0"}
    return Stack(pkgbuild)


class SmallFilesystem:
    """A tmpfs at `path` for the commands that `run` starts. Others see it at `seen_at`. It needs no privileges."""

    def __init__(self, path):
        path.mkdir()
        script = 'mount -t tmpfs -o size=64m small "$0" && echo mounted && read -r _'
        command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, path]
        self.holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.holder.stdout.readline() == b"mounted\n"
        self.path, self.seen_at = path, Path(f"/proc/{self.holder.pid}/root{path}")

    def run(self, *command, **options):
        return run(
            "nsenter", f"--target={self.holder.pid}", "--user", "--mount", "--preserve-credentials", *command, **options
        )

    def leave_free(self, size):
        filler = self.seen_at / "filler"
        filler.unlink(missing_ok=True)
        with filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, max(1, shutil.disk_usage(self.seen_at).free - size))

    def close(self):
        self.holder.communicate(b"\n")


def try_full_filesystem(pkgbuild, stack, what, sizes):
    with Server(stack.answer) as server, contextlib.closing(SmallFilesystem(pkgbuild.folder / "small")) as small:
        places = {name: (small.path if name == what else pkgbuild.folder) / name for name in ("cache", "output")}
        seen = places | {what: small.seen_at / what}
        env = pkgbuild.env | {"PKGBUILD_CACHE_DIR": str(places["cache"])}
        command = [PROGRAM, *stack.arguments(server.url), "--output-folder", places["output"]]
        earlier = conda_package(pkgbuild.folder, "earlier")
        failures = 0
        for size in sizes:
            print(f"{size} bytes free")
            for folder in seen.values():
                shutil.rmtree(folder, ignore_errors=True)
            small.run(PROGRAM, "upload", "--to", places["output"], earlier, env=env)
            small.leave_free(size)
            done = small.run(*command, env=env, status=None)
            failures += done.returncode != 0
            assert done.returncode == 0 or (
                done.returncode == 1 and re.search("No space left|Out of diskspace", done.stderr)
            ), done.stderr
            assert earlier.name in listed_packages(seen["output"])

            (small.seen_at / "filler").unlink()
            small.run(*command, env=env)
            stack.check_built(seen["output"])
            assert leftovers(seen["cache"]) + leftovers(seen["output"]) == []
        assert failures > len(sizes) / 2


@pytest.mark.parametrize("what", ["cache", "output"])
def test_a_full_filesystem(pkgbuild, stack, what):
    try_full_filesystem(pkgbuild, stack, what, [0, 320_000, 385_024, 900_000])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("what", "blocks"),
    [("cache", [*range(70, 96, 2), *range(100, 700, 50)]), ("output", [*range(1, 300, 30), *range(300, 316, 2)])],
    ids=["cache", "output"],
)
def test_a_filesystem_that_fills_at_many_points(pkgbuild, stack, what, blocks):
    try_full_filesystem(pkgbuild, stack, what, [count * 4096 for count in blocks])


@pytest.mark.parametrize("file", ["source.tar.gz", "base-1.0-0.tar.bz2", "linux-64/repodata.json"])
def test_a_cut_download(pkgbuild, tmp_path, stack, file):
    cuts_left = 0

    def answer(request):
        nonlocal cuts_left
        status, body = stack.answer(request)
        if file not in request.path or request.method == "HEAD" or cuts_left == 0:
            return status, body
        cuts_left -= 1
        return status, body[: len(body) // 2], {"Content-Length": len(body)}

    pkgbuild.env["CONDA_REMOTE_MAX_RETRIES"] = "1"
    with Server(answer) as server:
        command = stack.arguments(server.url)
        cuts_left = 1000
        assert file in pkgbuild(*command, status=1).stderr
        assert listed_packages(tmp_path / "dist") == {}
        cuts_left = 1
        pkgbuild(*command)
    assert cuts_left == 0
    stack.check_built(tmp_path / "dist")
    assert leftovers(tmp_path) == []


def test_a_download_without_a_checksum_can_be_trimmed(pkgbuild, tmp_path, stack):
    with Server(stack.answer) as server:
        write_files(
            tmp_path, {"r/meta.yaml": f"package: {{name: a, version: 1}}\nsource: {{url: {server.url}/source.tar.gz}}"}
        )
        pkgbuild("--override-channels", "r")
    assert list(tmp_path.glob("cache/**/source.tar.gz"))
    pkgbuild("cache", "--clean")
    assert list(tmp_path.glob("cache/**/source.tar.gz")) == []


class DockerProxy(socketserver.ThreadingUnixStreamServer):
    """Passes connections on to the engine. `cut` ends those that are open, and while `is_up` is clear, new ones too."""

    daemon_threads = True

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            if not self.server.is_up:
                return
            with socket.socket(socket.AF_UNIX) as engine, contextlib.suppress(OSError):
                engine.connect(self.server.engine)
                self.server.open += [engine, self.request]
                others = {engine: self.request, self.request: engine}
                while others:
                    for end in select.select(list(others), [], [])[0]:
                        if data := end.recv(65536):
                            others[end].sendall(data)
                        else:
                            others.pop(end).shutdown(socket.SHUT_WR)

    def __init__(self, path):
        super().__init__(str(path), self.Relay)
        address = run("docker", "context", "inspect", "--format={{.Endpoints.docker.Host}}").stdout
        self.engine, self.open, self.is_up = address.strip().removeprefix("unix://"), [], True
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def cut(self):
        for end in list(self.open):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("stays_down", [False, True])
def test_a_cut_connection_to_docker(pkgbuild, tmp_path, tmp_path_factory, stays_down):
    script = "echo half > $PREFIX/x; echo started; sleep $PAUSE; echo whole > $PREFIX/x"
    recipe = write_files(tmp_path / "r", {"meta.yaml": "package: {name: demo, version: 1}", "build.sh": script})
    command = ["--override-channels", "--image", images.base_image(), recipe]
    with DockerProxy(tmp_path_factory.mktemp("d") / "s") as proxy:
        pkgbuild.env |= {"DOCKER_HOST": f"unix://{proxy.server_address}", "PKGBUILD_CACHE_DIR": str(tmp_path / "cache")}
        with pkgbuild.start("-v", "-e", "PAUSE=600", *command) as process:
            assert "started\n" in process.stdout
            assert len(containers_with(tmp_path)) == 1
            proxy.is_up = not stays_down
            proxy.cut()
            output = process.stdout.read()
        assert process.returncode == 1 and "lost the connection to docker" in output, output
        assert listed_packages(tmp_path / "dist") == {}
        assert stays_down or containers_with(tmp_path) == []

        proxy.is_up = True
        pkgbuild("-e", "PAUSE=0", *command)
        proxy.shutdown()
    assert listed_packages(tmp_path / "dist")["demo-1-0.tar.bz2"]["x"] == b"whole\n"
    assert containers_with(tmp_path) == [] and leftovers(tmp_path) == []


def test_eight_builds_at_once_from_an_empty_cache(pkgbuild, tmp_path, stack):
    with Server(stack.answer) as server:
        command = stack.arguments(server.url)
        processes = [pkgbuild.start(*command) for _ in range(8)]
        outputs = [process.communicate()[0] for process in processes]
        assert [process.returncode for process in processes] == [0] * 8, outputs
        fetched = [request.path for request in server.requests if request.path.endswith((".gz", ".bz2"))]
    assert sorted(fetched) == ["/channel/linux-64/base-1.0-0.tar.bz2", "/source.tar.gz"]
    assert "".join(outputs).count("Building lower") == 1
    stack.check_built(tmp_path / "dist")
    assert leftovers(tmp_path) == []
