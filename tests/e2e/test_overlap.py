"""The jobs of one build run at the same time."""

import os
import signal
import time
from pathlib import Path

import pytest
from harness import members, write_files

# On the host, scripts can signal to one another and to the test through files.
FLAGS = ["--runner", "host", "--no-cache", "--parallel", "2", "--jobs", "1"]
AWAIT = "for _ in $(seq 1200); do test -e {0} && break; sleep 0.1; done; test -e {0}"


def recipes(folder, **scripts):
    for name, script in scripts.items():
        write_files(folder / name, {"meta.yaml": f"package: {{name: {name}, version: 1}}", "build.sh": script})
    return folder


def test_scripts_overlap_and_results_keep_the_order_of_the_plan(pkgbuild, tmp_path):
    folder = recipes(
        tmp_path / "recipes",
        a=f"{AWAIT.format(tmp_path / 'dist/linux-64/b-1-0.tar.bz2')}; echo a > $PREFIX/a",
        b="echo b > $PREFIX/b",
        c="cp $BUILD_PREFIX/a $PREFIX/c",
    )
    write_files(folder, {"c/meta.yaml": "package: {name: c, version: 1}\nrequirements: {build: [a]}"})
    packages = pkgbuild.build(*FLAGS, folder)
    assert [package.name[0] for package in packages] == ["a", "b", "c"]
    assert members(packages[2])["c"] == b"a\n"


def test_scripts_that_do_not_fit_into_memory_together_take_turns(pkgbuild, tmp_path):
    script = f"mkdir {tmp_path}/busy; sleep 0.5; rmdir {tmp_path}/busy; touch $PREFIX/$PKG_NAME"
    assert len(pkgbuild.build(*FLAGS[:-1], "100000", recipes(tmp_path / "recipes", a=script, b=script))) == 2


def test_a_killed_worker_fails_only_its_own_job(pkgbuild, tmp_path):
    folder = recipes(tmp_path / "recipes", a="kill -9 $PPID", b="touch $PREFIX/b", c="touch $PREFIX/c")
    results = pkgbuild.json(*FLAGS, folder, status=1)
    assert [result["status"] for result in results] == ["failed", "built", "built"]
    assert "status 137" in results[0]["error"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_and_clean_up_with_their_parent(pkgbuild, tmp_path, number):
    script = f"echo $$ > {tmp_path}/new-$PKG_NAME; mv {tmp_path}/new-$PKG_NAME {tmp_path}/pid-$PKG_NAME; exec sleep 600"
    cache = {"PKGBUILD_CACHE_DIR": str(tmp_path / "cache")}
    process = pkgbuild.start(*FLAGS, recipes(tmp_path / "recipes", a=script, b=script), env=cache)
    while len(pids := list(tmp_path.glob("pid-*"))) < 2:
        assert process.poll() is None
        time.sleep(0.05)
    os.kill(process.pid, number)
    # The output ends only when the workers have ended too.
    process.communicate(timeout=120)
    assert not [pid for pid in pids if Path("/proc", pid.read_text().strip()).exists()]
    assert not list(tmp_path.glob("cache/tmp/*/*-work"))
