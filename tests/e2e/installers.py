"""Installs from one channel or index and no other, with empty caches."""

import os
import uuid

from harness import PEERS, run


def conda_files(tool, folder, channel, *specs):
    """The texts that `made_packages` put in the installed packages, by package name."""
    home = folder / f"{tool}-{uuid.uuid4().hex[:6]}"
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "CONDA_PKGS_DIRS": str(home / "pkgs")}
    env |= {"MAMBA_ROOT_PREFIX": str(home), "CONDA_NUMBER_CHANNEL_NOTICES": "0"}
    run(PEERS / tool, "create", "-y", "-q", "-p", home / "env", "--override-channels", "-c", channel, *specs, env=env)
    return {file.stem: file.read_bytes() for file in (home / "env/share").iterdir()}


def wheel_files(tool, folder, *arguments):
    """The same for wheels, with `pip` or `uv`."""
    target = folder / f"{tool}-{uuid.uuid4().hex[:6]}"
    command = {
        "pip": ["pip", "--isolated", "--disable-pip-version-check", "--no-cache-dir", "install"],
        "uv": ["uv", "--no-config", "--no-cache", "pip", "install", "--python", PEERS / "python"],
    }[tool]
    run(PEERS / command[0], *command[1:], "--target", target, *arguments, env={"PATH": os.environ["PATH"]})
    return {file.parent.name: file.read_bytes() for file in target.glob("*/data.txt")}
