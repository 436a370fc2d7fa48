"""`pkgbuild doctor`, on this machine as it is and with one thing taken away."""

import json
import shutil

import images
from harness import PROGRAM, run, write_files

# Keeps a test away from the channels, which are then reported as missing.
OFFLINE = ["--override-channels", "--channel", "./absent"]


def checks(report):
    return {check["name"]: check for check in report["checks"]}


def test_a_machine_that_builds_is_ready(pkgbuild):
    report = pkgbuild.json("doctor", "--cuda", "12.6")
    found = checks(report)
    assert report["ok"] and "cuda-nvcc" in found["channels"]["found"]
    assert [found[name]["status"] for name in ("programs", "configs", "containers")] == ["ok"] * 3
    assert found["sandbox"]["found"].startswith("bubblewrap")
    assert pkgbuild("doctor").stdout.endswith(" is ready to build\n")


def test_an_engine_is_missing_only_for_a_toolkit_from_an_image(pkgbuild, tmp_path):
    down = {"DOCKER_HOST": f"unix://{tmp_path}/none.sock"}
    for toolkit, status in (("12.6", "note"), ("11.8", "missing")):
        engine = checks(pkgbuild.json("doctor", "--cuda", toolkit, *OFFLINE, env=down, status=1))["containers"]
        assert engine["status"] == status and "none.sock" in engine["found"] and "start one" in engine["advice"]


def test_an_image_is_looked_for_but_not_pulled(pkgbuild, tmp_path):
    for image, status in ((images.base_image(), "ok"), ("127.0.0.1:9/absent", "note")):
        write_files(tmp_path, {"pkgbuild-config/configs/cuda/11.8.yaml": f"image: {image}"})
        done = pkgbuild("doctor", "--json", "--cuda", "11.8", *OFFLINE, status=1)
        assert checks(json.loads(done.stdout))["image"]["status"] == status and "Pulling" not in done.stderr


def test_a_channel_that_cannot_be_read_is_named_without_its_password(pkgbuild, tmp_path):
    variables = {"PKGBUILD_CACHE_DIR": str(tmp_path / "cache"), "MAMBA_REMOTE_MAX_RETRIES": "0"}
    channel = "http://user:pa55word@127.0.0.1:9/channel"
    done = pkgbuild("doctor", "--override-channels", "-c", channel, env=variables, status=1)
    assert "missing  channels    cannot read http://127.0.0.1:9/channel" in done.stdout
    assert "pa55word" not in done.stdout + done.stderr
    assert done.stdout.endswith(" cannot build yet\n")


def test_each_fault_is_reported_with_advice_in_one_run(pkgbuild, tmp_path):
    write_files(tmp_path, {"file": "", "pkgbuild-config/configs/cuda/12.6.yaml": "glibc: [2\n"})
    found = checks(pkgbuild.json("doctor", env={"PKGBUILD_CACHE_DIR": str(tmp_path / "file/cache")}, status=1))
    assert {name for name, check in found.items() if check["status"] == "missing"} == {"cache", "configs"}
    assert "12.6.yaml:" in found["configs"]["found"] and "PKGBUILD_CACHE_DIR" in found["cache"]["advice"]
    assert "skipped" in found["channels"]["found"]


def test_a_copy_without_its_data_and_with_a_broken_helper_says_so(pkgbuild, tmp_path):
    folder = write_files(tmp_path / "bin", {"lbzip2": "#!/bin/sh\nexit 127"})
    (folder / "lbzip2").chmod(0o755)
    copy = shutil.copy(PROGRAM, folder)
    found = checks(json.loads(run(copy, "doctor", "--json", *OFFLINE, env=pkgbuild.env, status=1).stdout))
    assert found["programs"]["advice"].endswith("conda install lbzip2")
    assert "install pkgbuild again" in found["configs"]["advice"]


def test_forbidden_user_namespaces_are_a_note(pkgbuild):
    script = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'
    forbid = ["unshare", "--map-root-user", "sh", "-c", script, "sh"]
    report = run(*forbid, PROGRAM, "doctor", "--json", *OFFLINE, env=pkgbuild.env, status=1).stdout
    sandbox = checks(json.loads(report))["sandbox"]
    assert sandbox["status"] == "note" and "user namespaces" in sandbox["advice"]
