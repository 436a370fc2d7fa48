"""A plain `docker run` of Debian as an ordinary user: no user namespaces, no checkout, and nothing from `./dev`."""

import os
import ssl
from pathlib import Path

import images
from harness import exclusively, run

BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def image_with(*packages):
    name = f"pkgbuild-test-{'-'.join(packages)}:{images.RELEASE}"
    install = f"apt-get update && apt-get install -y --no-install-recommends {' '.join(packages)}"
    dockerfile = f"FROM {images.debian_image()}\nRUN {install}\n"
    with exclusively(name):
        if not images.exists(name):
            run("docker", "build", "--network", "host", "--tag", name, "-", input=dockerfile)
    return name


def network_options():
    """Let a container reach the channels and the index that this machine does."""
    bundle = ssl.get_default_verify_paths().cafile
    seen = {bundle: BUNDLE, Path.home() / ".condarc": "/etc/conda/.condarc", "/etc/pip.conf": "/etc/pip.conf"}
    options = [f"--volume={ours}:{theirs}:ro" for ours, theirs in seen.items() if ours and os.path.exists(ours)]
    options += [f"--env={name}" for name in ("https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "PIP_INDEX_URL")]
    return ["--network=host", *options]


def run_as_user(script, inputs, image=None, options=("--network=none",), status=0):
    """Runs it in a home folder that holds copies of what the folder `inputs` has."""
    run("chmod", "-R", "a+rX", inputs)
    container = ["--rm", "--pull=never", "--user=4711", "--env=HOME=/tmp/home", f"--volume={inputs}:/inputs:ro"]
    script = f"cp -r /inputs $HOME\ncd\n{script}"
    image = image or images.debian_image()
    return run("docker", "run", *container, *options, image, "bash", "-ec", script, status=status)
