"""Containers of our own with real cron and Slurm daemons, which see the program and the test's folder."""

import contextlib
import hashlib
import os
import shutil
import subprocess
import time
import uuid
from pathlib import Path

from harness import DEV_DIR, PROGRAM, ROOT, run
from images import debian_image, exists

PACKAGES = "ca-certificates cron munge procps slurm-client slurmctld slurmd tzdata"
ENGINE_SOCKET = "/var/run/docker.sock"
CERTIFICATES = [f"{name}=/etc/ssl/certs/ca-certificates.crt" for name in ("CURL_CA_BUNDLE", "SSL_CERT_FILE")]
SLURM_CONF = """
ClusterName=test
SlurmctldHost=head(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmUser=root
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SlurmdParameters=config_overrides
SlurmdTimeout=15
AuthInfo=cred_expire=5
SchedulerParameters=sched_interval=2,batch_sched_delay=0
JobCompType=jobcomp/filetxt
JobCompLoc=/var/log/jobs
GresTypes=gpu
NodeName=one NodeHostname=one NodeAddr=127.0.0.1 Port={ports[1]} CPUs=1 RealMemory=9000 Gres=gpu:1
NodeName=two NodeHostname=two NodeAddr=127.0.0.1 Port={ports[2]} CPUs=1 RealMemory=9000 Gres=gpu:1
PartitionName=build Nodes=one,two Default=YES
PartitionName=gpu Nodes=one,two
"""


def daemons_image():
    dockerfile = f"FROM {debian_image()}\nRUN apt-get update && apt-get install -y --no-install-recommends {PACKAGES}\n"
    name = f"pkgbuild-test-daemons:{hashlib.sha256(dockerfile.encode()).hexdigest()[:12]}"
    if not exists(name):
        run("docker", "build", "--network", "host", "--tag", name, "-", input=dockerfile)
    return name


def wait_until(condition, seconds=120, pause=0.1):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s: {condition}"
        time.sleep(pause)
    return value


class Machine:
    """A container that shares the host's network, so that it reaches the same channels, and its container engine."""

    def __init__(self, pkgbuild, hostname):
        self.name = f"pkgbuild-test-{hostname}-{uuid.uuid4().hex[:8]}"
        shared = [pkgbuild.folder, DEV_DIR, ENGINE_SOCKET]
        seen = [
            ROOT,
            PROGRAM.parents[1],
            shutil.which("docker"),
            "/etc/ssl/certs",
            "/etc/hosts",
            Path.home() / ".condarc",
        ]
        mounts = [f"--volume={path}:{path}" for path in shared]
        mounts += [f"--volume={path}:{path}:ro" for path in seen if os.path.exists(path)]
        variables = [f"--env={name}={pkgbuild.env[name]}" for name in ("PKGBUILD_CACHE_DIR", "PKGBUILD_CONFIG_DIR")]
        variables += [f"--env={setting}" for setting in CERTIFICATES]
        options = ["--detach", "--init", "--pull=never", "--network=host", f"--hostname={hostname}"]
        options += [f"--name={self.name}", f"--workdir={pkgbuild.folder}"]
        run("docker", "run", *options, *mounts, *variables, daemons_image(), "sleep", "3h")

    def __call__(self, *command, **options):
        return run("docker", "exec", "--interactive", self.name, *command, **{"input": "", **options})

    def start(self, *command):
        command = ["docker", "exec", self.name, *map(str, command)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def close(self):
        run("docker", "rm", "--force", self.name, status=None)


@contextlib.contextmanager
def slurm_cluster(pkgbuild, ports):
    """The machines `head`, `one` and `two`, by name. Each node claims a GPU that it does not have."""
    with contextlib.ExitStack() as stack:
        machines = {}
        for name in ("head", "one", "two"):
            machine = machines[name] = stack.enter_context(contextlib.closing(Machine(pkgbuild, name)))
            machine("tee", "/etc/slurm/slurm.conf", input=SLURM_CONF.format(ports=ports))
            machine("tee", "/etc/slurm/gres.conf", input="Name=gpu File=/dev/null\n")
            machine("service", "munge", "start")
            machine("slurmctld" if name == "head" else "slurmd")
        states = ["sinfo", "--noheader", "--Node", "--partition=build", "--format=%T"]
        wait_until(lambda: machines["head"](*states, status=None).stdout.split() == ["idle", "idle"])
        yield machines
