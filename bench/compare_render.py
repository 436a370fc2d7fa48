"""Compares `pkgbuild render` with conda-build and rattler-build: names, versions, build strings and requirements.

    python bench/compare_render.py FOLDER... --work DIR

A FOLDER is searched for recipes of both formats. A feedstock's recipe is rendered with each of its .ci_support files.
An unpacked package, as in a package cache, gives the recipe and variant that it carries, and its own index.json and
hash_input.json are a second answer. conda-build and rattler-build must be on PATH; their answers stay in DIR.
The exit status is 1 if fewer than --target percent of the cases that have an answer agree; where the two answers
contradict each other, either counts.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
SECTIONS = ("build", "host", "run", "run_constrained")
# rattler-build stores only the keys that one package used. The recipe's other outputs often need these.
SIBLING_KEYS = {"c_stdlib": "sysroot", "c_stdlib_version": "'2.17'", "python": "'3.12'", "python_min": "'3.10'"}
Output = dict[str, Any]


@dataclass(frozen=True)
class Case:
    title: str
    recipe: Path
    variant_file: Path | None = None
    # The info folder of the package that the recipe came from.
    info: Path | None = None

    @property
    def is_meta(self) -> bool:
        return self.recipe.name == "meta.yaml"

    @property
    def variant_files(self) -> list[str]:
        return [str(self.variant_file)] if self.variant_file else []

    @property
    def platform(self) -> str:
        text = self.variant_file.read_text() if self.variant_file else ""
        named = re.search(r"target_platform\W+(\w+-\w+)", text)
        # A noarch package does not say where it was built.
        return named[1] if named else "osx-arm64" if "macosx_deployment_target" in text.lower() else "linux-64"

    @property
    def key(self) -> str:
        texts = [path.read_bytes() for path in (self.recipe, self.variant_file) if path]
        return hashlib.sha256(b"\0".join(texts)).hexdigest()[:20]


def packaged_case(info: Path, work: Path) -> Case:
    """Lays out the recipe as it was written, beside the variant that the package was built for."""
    stored = info / "recipe"
    folder = work / "recipes" / info.parent.name
    is_meta = (stored / "meta.yaml").exists()
    if not folder.exists():
        shutil.copytree(stored / "parent" if (stored / "parent").exists() else stored, folder)
        if (folder / "meta.yaml.template").exists():
            (folder / "meta.yaml.template").replace(folder / "meta.yaml")
    if is_meta:
        return Case(info.parent.name, folder / "meta.yaml", stored / "conda_build_config.yaml", info)
    # rattler-build stores single values, and reads only lists.
    own = dict(re.findall(r"(?m)^(\w+): (.*)$", (stored / "variant_config.yaml").read_text()))
    entries = {**SIBLING_KEYS, **own}.items()
    kept = [(key, value) for key, value in entries if key != "build_platform" and value != "noarch" and key[0] != "_"]
    (folder / "variant.yaml").write_text("".join(f"{key}:\n  - {value}\n" for key, value in kept))
    return Case(info.parent.name, folder / "recipe.yaml", folder / "variant.yaml", info)


def find_cases(root: Path, work: Path, variant_files: str, limit: int | None) -> Iterator[Case]:
    for name, children, files in os.walk(root):
        folder = Path(name)
        children.sort()
        recipe = next((folder / file for file in ("meta.yaml", "recipe.yaml") if file in files), None)
        if (folder / "info" / "index.json").exists():
            children.clear()
            if (folder / "info" / "recipe").exists():
                yield packaged_case(folder / "info", work)
        elif recipe:
            children.clear()
            found = sorted((folder.parent / ".ci_support").glob(variant_files))
            # The last ones are those with the newest Python and with CUDA.
            for file in found[-limit:] if limit else found:
                yield Case(f"{folder.parent.name}/{file.stem}", recipe, file)
            if not found:
                yield Case(str(folder.relative_to(root.parent)), recipe)


def timed(command: list[str], folder: Path) -> tuple[subprocess.CompletedProcess[str], float, float]:
    """The result, the wall time and the CPU time."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return result, wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def selection(case: Case) -> list[str]:
    return ["--target-platform", case.platform, *(word for file in case.variant_files for word in ("-m", file))]


class Peers:
    def __init__(self, work: Path, seconds: int) -> None:
        self.work = work
        self.seconds = seconds
        self.worker: subprocess.Popen[str] | None = None

    def answer(self, case: Case) -> dict[str, Any]:
        """Has `outputs` or `error`, and `seconds` of CPU time."""
        stored = self.work / "answers" / f"{case.key}.json"
        if not stored.exists():
            if self.seconds == 0:
                return {"error": "not run"}
            stored.parent.mkdir(exist_ok=True)
            stored.write_text(json.dumps(self.conda_build(case) if case.is_meta else self.rattler_build(case)))
        answer: dict[str, Any] = json.loads(stored.read_text())
        return answer

    def conda_build(self, case: Case) -> Any:
        if self.worker is None:
            python = Path(shutil.which("conda-build") or sys.exit("conda-build is not on PATH")).with_name("python")
            self.worker = subprocess.Popen(
                [python, HERE / "conda_build_render.py"],
                cwd=self.work,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
            )
        assert self.worker.stdin and self.worker.stdout
        request = {"recipe": str(case.recipe.parent), "variant_files": case.variant_files, "platform": case.platform}
        print(json.dumps({**request, "seconds": self.seconds}), file=self.worker.stdin, flush=True)
        return json.loads(self.worker.stdout.readline())

    def rattler_build(self, case: Case) -> dict[str, Any]:
        command = ["rattler-build", "build", "--render-only", "--recipe", str(case.recipe), *selection(case)]
        result, _, seconds = timed(command, self.work)
        if result.returncode != 0:
            return {"error": result.stderr.strip()[-300:], "seconds": seconds}
        recipes = [each["recipe"] for each in json.loads(result.stdout or "[]")]
        return {"outputs": [rattler_output(recipe) for recipe in recipes], "seconds": seconds}


def rattler_output(recipe: dict[str, Any]) -> Output:
    def specs(key: str) -> list[str]:
        items = recipe.get("requirements", {}).get(key.replace("constrained", "constraints"), [])
        return [item if isinstance(item, str) else next(iter(item.values()))["name"] for item in items]

    return {**recipe["package"], "build": recipe["build"]["string"], "requirements": {k: specs(k) for k in SECTIONS}}


def stem(output: Output) -> str:
    return f"{output['name']}-{output['version']}-{output['build']}"


def name_of(spec: str) -> str:
    return re.split(r"[ =<>!~\[]", spec)[0]


def spec_differences(ours: list[str], theirs: list[str], is_open: Callable[[str], bool]) -> list[str]:
    """The specs that a peer leaves open until it solves are compared by name."""
    expected = {" ".join(spec.split()) for spec in theirs if spec and spec.strip()}
    open_specs = {name_of(spec): spec for spec in expected if is_open(spec)}
    found = {spec if spec in expected else open_specs.get(name_of(spec), spec) for spec in ours}
    return [f"+{spec}" for spec in sorted(found - expected)] + [f"-{spec}" for spec in sorted(expected - found)]


def peer_differences(case: Case, ours: list[Output], theirs: list[Output]) -> list[str]:
    mine, other = {stem(output): output for output in ours}, {stem(output): output for output in theirs}
    found = [f"only ours: {each}" for each in sorted(mine.keys() - other.keys())]
    found += [f"only the peer's: {each}" for each in sorted(other.keys() - mine.keys())]
    pinned = {output["name"] for output in ours}
    pinned.update(re.findall(r"""pin_\w+\(\s*["']([^"']+)""", case.recipe.read_text()))
    for each in sorted(mine.keys() & other.keys()):
        variant = mine[each]["variant"]

        def is_open(spec: str, variant: dict[str, str] = variant) -> bool:
            name = name_of(spec)
            value = variant.get(name.replace("-", "_"))
            if case.is_meta:
                # conda-build renders a pin as a name alone, and then gives that the variant's version.
                return name in pinned and spec in (name, f"{name} {value}", f"{name} {value}.*")
            return spec == name and (name in pinned or value is not None)

        for key in SECTIONS:
            specs = spec_differences(mine[each]["requirements"][key], other[each]["requirements"][key], is_open)
            found += [f"{each} {key}: {', '.join(specs)}"] if specs else []
    return found


def short_hash(keys: dict[str, Any]) -> str:
    return "h" + hashlib.sha1(json.dumps(keys, sort_keys=True).encode()).hexdigest()[:7] if keys else ""


def package_differences(case: Case, info: Path, ours: list[Output]) -> list[str]:
    """The published build string, less what only the solve adds to the hash; and the run requirements by name."""
    index = json.loads((info / "index.json").read_text())
    hashed = json.loads((info / "hash_input.json").read_text())
    candidates = [output for output in ours if output["name"] == index["name"]]
    for output in candidates:
        declared = {key: value for key, value in hashed.items() if not (case.is_meta and key.startswith("__"))}
        if case.is_meta:
            declared.update({name_of(spec): spec for spec in output["requirements"]["run"] if spec.startswith("__")})
        expected = index["build"].replace(short_hash(hashed), short_hash(declared)) if hashed else index["build"]
        if (output["version"], output["build"]) == (index["version"], expected):
            missing = set(map(name_of, output["requirements"]["run"])) - set(map(name_of, index.get("depends", [])))
            return [f"the package does not require {name}" for name in sorted(missing)]
    return [f"the package is {stem(index)}, ours {', '.join(map(stem, candidates)) or 'is missing'}"]


def judge(case: Case, result: subprocess.CompletedProcess[str], answer: dict[str, Any]) -> tuple[list[str], bool]:
    """The differences, and whether the peer and the package contradict each other and we agree with one of them."""
    if result.returncode != 0:
        return [result.stderr.strip()], False
    ours = json.loads(result.stdout)
    from_peer = peer_differences(case, ours, answer["outputs"]) if "outputs" in answer else []
    if not case.info:
        return from_peer, False
    from_package = package_differences(case, case.info, ours)
    conflict = "outputs" in answer and bool(package_differences(case, case.info, answer["outputs"]))
    return from_peer + from_package, conflict and bool(from_peer) != bool(from_package)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--work", type=Path, required=True, metavar="DIR")
    parser.add_argument("--program", type=Path, default=HERE.parent / "build" / "bin" / "pkgbuild")
    parser.add_argument("--variant-files", default="*.yaml", help="a pattern for the files of .ci_support")
    parser.add_argument("--limit", type=int, help="at most this many of them for each feedstock")
    parser.add_argument("--peer-seconds", type=int, default=600, help="CPU time for a render; 0: stored answers only")
    parser.add_argument("--only", default="", help="a regular expression for the cases' titles")
    parser.add_argument("--target", type=float, default=98)
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    peers = Peers(work, arguments.peer_seconds)

    agreed = one_sided = compared = with_peer = 0
    times: list[tuple[float, float, str]] = []
    peer_times: dict[bool, list[float]] = {True: [], False: []}
    for folder in arguments.folders:
        for case in find_cases(folder.resolve(), work, arguments.variant_files, arguments.limit):
            if not re.search(arguments.only, case.title):
                continue
            answer = peers.answer(case)
            command = [str(arguments.program.resolve()), "render", "--json", *selection(case), str(case.recipe)]
            result, wall, cpu = timed(command, work)
            times.append((wall, cpu, case.title))
            found, sides_with_one = judge(case, result, answer)
            if "outputs" in answer:
                with_peer += 1
                peer_times[case.is_meta].append(answer["seconds"])
            if "outputs" in answer or case.info:
                compared += 1
                agreed += not found
                one_sided += sides_with_one
            if found or not ("outputs" in answer or case.info):
                print(case.title, *found, *([f"(peer: {answer['error']})"] if "error" in answer else []), sep="\n  ")

    print(f"{agreed} of {compared} cases agree; a peer rendered {with_peer}, and {len(times) - compared} had no answer")
    if one_sided:
        print(f"in {one_sided} more the peer contradicts the published package, and pkgbuild agrees with one of them")
    if times:
        wall, cpu, title = max(times, key=lambda each: each[1])
        median = sorted(times)[len(times) // 2][0]
        print(f"pkgbuild: median {median:.3f} s; slowest {wall:.3f} s ({cpu:.3f} s CPU, {title})")
    for is_meta, seconds in peer_times.items():
        if seconds:
            peer = "conda-build" if is_meta else "rattler-build"
            print(f"{peer}: CPU time median {sorted(seconds)[len(seconds) // 2]:.2f} s, slowest {max(seconds):.2f} s")
    return 0 if compared and 100 * (agreed + one_sided) >= arguments.target * compared else 1


if __name__ == "__main__":
    sys.exit(main())
