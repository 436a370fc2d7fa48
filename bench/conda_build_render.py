"""Renders recipes with conda-build's API, for compare_render.py, which runs this with conda-build's own Python.

Reads one JSON request a line and answers each with one line. Every request gets a forked process: conda-build takes
seconds to import, and keeps state between renders.
"""

from __future__ import annotations

import json
import os
import resource
import sys
import tempfile
from typing import Any

from conda_build import api

SECTIONS = ("build", "host", "run", "run_constrained")


def render(request: dict[str, Any]) -> list[dict[str, Any]]:
    system, machine = request["platform"].split("-")
    with tempfile.TemporaryDirectory() as root:
        rendered = api.render(
            request["recipe"],
            variant_config_files=request["variant_files"],
            host_platform=system,
            host_arch=machine,
            finalize=False,
            bypass_env_check=True,
            no_download_source=True,
            verbose=False,
            croot=root,
        )
        return [
            {
                "name": output.name(),
                "version": output.version(),
                "build": output.build_id(),
                "requirements": {key: output.get_value(f"requirements/{key}", []) for key in SECTIONS},
            }
            for output, _, _ in rendered
        ]


def answer(request: dict[str, Any]) -> dict[str, Any]:
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        resource.setrlimit(resource.RLIMIT_CPU, (request["seconds"], request["seconds"]))
        try:
            result: dict[str, Any] = {"outputs": render(request)}
        except BaseException as error:  # conda-build also reports faults by exiting
            result = {"error": f"{type(error).__name__}: {error}"[:300]}
        with os.fdopen(writer, "w") as pipe:
            json.dump(result, pipe)
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        text = pipe.read()
    _, _, usage = os.wait4(child, 0)
    result = json.loads(text) if text else {"error": f"took more than {request['seconds']} s"}
    return {**result, "seconds": usage.ru_utime + usage.ru_stime}


if __name__ == "__main__":
    for line in sys.stdin:
        print(json.dumps(answer(json.loads(line))), flush=True)
