"""Reports what a setup.py passes to setup(), for meta.yaml's load_setup_py_data.

pkgbuild appends a call of `main` and runs this in the runner, in a copy of the folder that holds the file.
"""

import json
import os
import runpy
import sys
import types
from typing import Any


def declared_in_setup_cfg() -> dict[str, Any]:
    if not os.path.isfile("setup.cfg"):
        return {}
    from setuptools.config.setupcfg import read_configuration

    sections = read_configuration("setup.cfg")
    return {key: value for section in sections.values() for key, value in section.items()}


def main(setup_file: str) -> None:
    import setuptools

    result_file = sys.argv[1]
    sys.path.insert(0, os.getcwd())
    data = declared_in_setup_cfg()

    def record(**arguments: Any) -> None:
        data.update(arguments)

    setuptools.setup = record
    legacy: types.ModuleType = __import__("distutils.core").core
    vars(legacy)["setup"] = record
    sys.argv = [setup_file]
    runpy.run_path(setup_file, run_name="__main__")
    with open(result_file, "w", encoding="utf-8") as result:
        json.dump(data, result, default=str, skipkeys=True)
