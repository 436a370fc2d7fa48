"""Three nights of the example plan, with its real compilers: from cron, on Slurm, and by hand."""

import datetime
import json
import shutil

import pytest
from cluster import CERTIFICATES, slurm_cluster, wait_until
from harness import PROGRAM, ROOT, conda_install
from images import base_image, cuda_118_image, rocm_52_image
from nightly_project import by_id, commit, free_port, git

import yaml

HOUR = 3600


def copy_example(folder):
    """A tagged repository with the plan, which differs in its images, its time and how many nightlies it keeps."""
    for recipe in ("saxpy", "saxpy-hip"):
        shutil.copytree(ROOT / "recipes" / recipe, folder / "recipes" / recipe)
    plan = yaml.safe_load((ROOT / "configs/plans/nightly.yaml").read_text())
    plan["image"] = base_image()
    plan["include"][0]["image"] = cuda_118_image()
    plan["include"][1]["image"] = rocm_52_image()
    plan["publish"]["keep"] = 1
    soon = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(seconds=75)
    plan["schedule"] = soon.strftime("%M %H * * *")
    commit(folder, {"configs/plans/nightly.yaml": yaml.safe_dump(plan, sort_keys=False)})
    git(folder, "add", ".")
    git(folder, "commit", "--message=recipes")
    git(folder, "tag", "v1.0.0")
    return folder / "configs/plans/nightly.yaml"


def statuses(report, flavour):
    return [cell["status"] for cell in report["cells"] if cell["flavour"] == flavour]


def lose_a_node_in_mid_build(machines, runs):
    def building():
        for line in machines["head"]("squeue", "--noheader", "--states=running", "--format=%j %N").stdout.splitlines():
            cell, node = line.split()
            log = max(runs.iterdir()) / "cells" / cell / "logs/pkgbuild.log"
            if log.exists() and "Building" in log.read_text():
                return node

    machines[wait_until(building, HOUR, pause=2)].close()


@pytest.mark.slow
def test_the_example_plan(pkgbuild, tmp_path):
    project = tmp_path / "project"
    output, channel = project / "dist/nightly", project / "dist/channel"
    with slurm_cluster(pkgbuild, [free_port() for _ in range(3)]) as machines:
        head = machines["head"]
        plan = copy_example(project)
        (tmp_path / "variables").write_text("\n".join(CERTIFICATES))
        head(PROGRAM, "schedule", plan, "--install", "--env-file", tmp_path / "variables")
        head("cron")
        wait_until((output / "latest").exists, HOUR)
        first = json.loads((output / "latest/report.json").read_text())
        assert statuses(first, "stable") == statuses(first, "nightly") == ["built"] * 4, by_id(first, "reason")
        gpus = {cell["axes"]["toolkit"]: set(cell["packages"][0]["gpus"]) for cell in first["cells"]}
        assert gpus["cuda11.8"] >= {"sm_70", "sm_80"} and gpus["cuda12.6"] >= {"sm_80", "sm_90"}
        assert (gpus["rocm5.2"], gpus["cpu"]) == ({"gfx90a", "gfx1030"}, set())
        assert len(list(channel.glob("linux-64/*.conda"))) == 8

        header = next(project.glob("recipes/saxpy/src/**/saxpy.h"))
        commit(project, {header: header.read_text() + "/* second night */\n"})
        driver = head.start(PROGRAM, "nightly", plan, "--executor", "slurm", "--json")
        lose_a_node_in_mid_build(machines, output / "runs")
        printed, errors = driver.communicate(timeout=HOUR)
        assert driver.returncode == 0, printed + errors
        assert "NODE_FAIL" in head("cat", "/var/log/jobs").stdout

    second = json.loads(printed)
    assert (statuses(second, "stable"), statuses(second, "nightly")) == (["unchanged"] * 4, ["built"] * 4)
    assert len(second["pruned"]) == 4 and len(list(channel.glob("linux-64/*.conda"))) == 8
    prefix = conda_install("conda", tmp_path / "env", channel, "saxpy-nightly=*=cpu*")
    assert "second night" in (prefix / "include/saxpy.h").read_text()

    third = pkgbuild.json("nightly", plan)
    assert set(by_id(third).values()) == {"unchanged"} and by_id(third, "version") == by_id(second, "version")
