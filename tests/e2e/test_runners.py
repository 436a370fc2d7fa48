"""What a script can and cannot see and do in the sandbox, in Docker and on the host."""

import functools
import http.server
import json
import os
import signal
import threading
from pathlib import Path

import images
import pytest
from harness import PROGRAM, members, run, write_files


def probe(folder, script, rest=""):
    return write_files(
        folder / "probe", {"meta.yaml": "package: {name: probe, version: 1}\n" + rest, "build.sh": script}
    )


def flags_for(runner):
    return ["--no-cache", "--runner", runner, *(["--image", images.base_image()] if runner == "docker" else [])]


@pytest.fixture(params=["sandbox", "docker"])
def isolated(request):
    return flags_for(request.param)


@pytest.fixture
def server(tmp_path):
    """A folder, and the port on loopback that serves it."""
    folder = tmp_path / "served"
    folder.mkdir()

    class Handler(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return super().translate_path(path.removeprefix("/t/t0ken-42"))

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=folder)) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield folder, httpd.server_port
        httpd.shutdown()


def containers_of(process):
    return run("docker", "ps", "--all", "--quiet", "--filter", f"name=pkgbuild-{process.pid}-").stdout.split()


def test_a_script_sees_fixed_paths_and_only_what_was_declared(pkgbuild, tmp_path, isolated):
    script = f"""
        env > $PREFIX/env
        echo "$SRC_DIR $RECIPE_DIR ${{PREFIX:0:28}}" > $PREFIX/paths
        test ! -e {tmp_path}
        touch $HOME/writable
        whoami
        touch $RECIPE_DIR/x || true
    """
    variables = {"ANACONDA_API_TOKEN": "hush", "UNDECLARED": "hush", "DECLARED": "it's $(a)\nb"}
    (package,) = pkgbuild.build(*isolated, probe(tmp_path, script, "build: {script_env: [DECLARED]}"), env=variables)
    files = members(package)
    assert files["paths"] == b"/pkgbuild/work /pkgbuild/recipe /pkgbuild/host_env_placehold\n"
    assert b"hush" not in files["env"]
    assert b"DECLARED=it's $(a)\nb\n" in files["env"]
    assert sorted(os.listdir(tmp_path / "probe")) == ["build.sh", "meta.yaml"]


def test_no_token_home_folder_or_proxy_password_can_be_found_from_a_script(pkgbuild, tmp_path, isolated):
    proxy = "http://user:hush@127.0.0.1:9"
    settings = {"proxies": {"default": {"httpProxy": proxy, "httpsProxy": proxy, "allProxy": proxy}}}
    write_files(tmp_path, {"docker/config.json": json.dumps(settings)})
    variables = {name: "hush" for name in ("ANACONDA_API_TOKEN", "AWS_SECRET_ACCESS_KEY", "TWINE_PASSWORD")}
    script = f"""
        cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /pkgbuild/scripts/* > $PREFIX/seen || true
        env > $PREFIX/env
        ls -A $HOME /home {Path.home()}/.cache > $PREFIX/homes 2>/dev/null || true
    """
    (package,) = pkgbuild.build(
        *isolated, probe(tmp_path, script), env=variables | {"DOCKER_CONFIG": tmp_path / "docker"}
    )
    files = members(package)
    assert b"PKG_NAME=probe" in files["seen"] and b"hush" not in files["seen"]
    assert b"_proxy" not in files["env"].lower()
    assert [line for line in files["homes"].split() if not line.endswith(b":")] == []


def test_the_network_is_cut_unless_asked_for(pkgbuild, tmp_path, isolated, server):
    script = f"exec 3<>/dev/tcp/127.0.0.1/{server[1]}; touch $PREFIX/connected"
    assert "Connection refused" in pkgbuild(*isolated, probe(tmp_path, script), status=1).stderr
    pkgbuild(*isolated, "--network", probe(tmp_path, script))
    pkgbuild(*isolated, probe(tmp_path, script, "extra: {pkgbuild: {network: true}}"))


@pytest.mark.parametrize("runner", ["sandbox", "docker", "host"])
def test_writes_to_installed_files_never_reach_the_cache(pkgbuild, tmp_path, runner):
    script = """
        for header in $PREFIX/include/zlib.h $BUILD_PREFIX/include/zlib.h; do
          if grep -q vandal $header; then exit 1; fi
          echo vandal >> $header
        done
        rm -r $PREFIX/lib/pkgconfig
        mkdir $PREFIX/lib/pkgconfig
        touch $PREFIX/lib/pkgconfig/probe.pc
    """
    recipe = probe(tmp_path, script, "requirements: {build: [zlib], host: [zlib]}")
    for _ in range(2):
        done = pkgbuild(*flags_for(runner), recipe)
        assert "include/zlib.h" in done.stderr
    (package,) = tmp_path.glob("dist/linux-64/probe-*")
    assert [name for name in members(package) if not name.startswith("info/")] == ["lib/pkgconfig/probe.pc"]


def test_credentials_of_a_channel_reach_no_package_log_or_error(pkgbuild, tmp_path, server):
    folder, port = server
    base = write_files(
        tmp_path / "base", {"meta.yaml": "package: {name: base, version: 1}", "build.sh": "touch $PREFIX/b"}
    )
    pkgbuild(base, "--output-folder", folder / "channel")
    recipe = probe(
        tmp_path, "env > $PREFIX/env; cat $PREFIX/conda-meta/* >> $PREFIX/env", "requirements: {host: [base]}"
    )
    url = f"http://user:pa55word@127.0.0.1:{port}/t/t0ken-42/channel"
    cache = {"PKGBUILD_CACHE_DIR": str(tmp_path / "cache")}
    done = pkgbuild("-v", "--override-channels", "-c", url, recipe, env=cache)
    failed = pkgbuild("--override-channels", "-c", url + "-absent", recipe, env=cache, status=1)
    (package,) = tmp_path.glob("dist/linux-64/probe-*")
    (log,) = tmp_path.glob("dist/logs/*")
    everything = b"".join(members(package).values()).decode() + log.read_text() + done.stderr + failed.stderr
    assert f"127.0.0.1:{port}/channel-absent" in failed.stderr
    assert "pa55word" not in everything
    assert "t0ken" not in everything


def test_an_absent_docker_daemon_is_named(pkgbuild, tmp_path):
    # A podman that would answer must not be used in its place.
    write_files(tmp_path, {"podman": "#!/bin/sh\necho '{}'"})
    (tmp_path / "podman").chmod(0o755)
    nobody = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock", "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    done = pkgbuild("--runner", "docker", "--pull", "never", probe(tmp_path, "true"), env=nobody, status=1)
    assert "none.sock" in done.stderr


def test_gpus_are_asked_of_the_engine_for_tests_only(pkgbuild, tmp_path):
    write_files(tmp_path, {"docker": f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\nexec docker "$@"'})
    (tmp_path / "docker").chmod(0o755)
    recipe = probe(tmp_path, "touch $PREFIX/x", "extra: {pkgbuild: {gpu_tests: ['true']}}")
    done = pkgbuild(*flags_for("docker"), "--gpus", recipe, env={"PKGBUILD_DOCKER": tmp_path / "docker"}, status=None)
    runs = [line for line in (tmp_path / "calls").read_text().splitlines() if "run.sh" in line]
    assert ["--gpus=all" in line or "/dev/kfd" in line for line in runs] == [False, True]
    assert done.returncode == 0 or "NVIDIA container toolkit" in done.stderr


def test_output_streams_live_and_an_interrupt_removes_the_container(pkgbuild, tmp_path):
    with pkgbuild.start("-v", *flags_for("docker"), probe(tmp_path, "echo started; sleep 600")) as process:
        assert "started\n" in process.stdout
        assert len(containers_of(process)) == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert containers_of(process) == []


def test_the_container_of_a_killed_build_goes_with_the_next(pkgbuild, tmp_path):
    with pkgbuild.start(
        "-v", *flags_for("docker"), probe(tmp_path, "trap '' TERM; echo started; sleep 600")
    ) as process:
        assert "started\n" in process.stdout
        process.kill()
    pkgbuild(*flags_for("docker"), probe(tmp_path, "touch $PREFIX/x"))
    assert containers_of(process) == []


def test_an_out_of_memory_kill_is_named(pkgbuild, tmp_path):
    script = """
        #!/bin/sh
        [ "$1" = run ] && shift && set -- run -m 32m --memory-swap 32m "$@"
        exec docker "$@"
    """
    limited = write_files(tmp_path, {"docker": script})
    (limited / "docker").chmod(0o755)
    recipe = probe(tmp_path, "head -c 500M /dev/zero | tail || exit 2")
    done = pkgbuild(*flags_for("docker"), recipe, env={"PKGBUILD_DOCKER": str(limited / "docker")}, status=1)
    assert "ran out of memory" in done.stderr
    assert "--jobs" in done.stderr


def test_without_user_namespaces_the_host_runs_the_script_with_a_warning(pkgbuild, tmp_path):
    recipe = probe(tmp_path, "touch $PREFIX/x")
    # The limit applies only within the namespace that this command makes.
    forbid = [
        "unshare",
        "--map-root-user",
        "sh",
        "-c",
        'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"',
        "sh",
    ]
    done = run(*forbid, PROGRAM, "--no-cache", recipe, env=pkgbuild.env, cwd=tmp_path)
    assert "without isolation" in done.stderr
    refused = run(*forbid, PROGRAM, "--runner", "sandbox", recipe, env=pkgbuild.env, cwd=tmp_path, status=1)
    assert "the sandbox cannot start" in refused.stderr


def test_an_ordinary_users_failed_container_leaves_only_files_of_theirs(pkgbuild, tmp_path):
    user = os.geteuid() or 4321
    home = write_files(tmp_path / "home", {".keep": ""})
    become = []
    if os.geteuid() == 0:
        os.chown(home, user, user)
        # The capability lets this user read the checkout wherever it is. It does not pass into the container.
        group = os.stat("/var/run/docker.sock").st_gid
        become = ["setpriv", f"--reuid={user}", f"--regid={user}", f"--groups={group}"]
        become += ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
    script = """
        mkdir -p $HOME/x $PREFIX/locked
        touch $PREFIX/locked/f
        chmod 0 $PREFIX/locked
        echo "I am $(id -u) $(whoami)"
        false
    """
    variables = {"HOME": str(home), "PATH": os.environ["PATH"]}
    done = run(*become, PROGRAM, *flags_for("docker"), probe(tmp_path, script), env=variables, cwd=home, status=1)
    assert f"I am {user} builder" in done.stderr
    assert list(home.glob(".cache/pkgbuild/tmp/*")) == []
    assert {path.lstat().st_uid for path in home.rglob("*") if path.name != ".keep"} == {user}
