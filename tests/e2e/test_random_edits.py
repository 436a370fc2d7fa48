"""After random edits to every kind of input, a cached result has the bytes of an uncached one."""

import hashlib
import itertools
import json
import os
import random
import shutil
import uuid
from pathlib import Path

import images
import pytest
from harness import PROGRAM, run, write_files
from loopback import Server, files_of
from made_packages import conda_package
from nightly_project import commit, git
from wheels import pure_wheel

import yaml

META = """
package: {name: witness, version: 1}
source:
  - {git_url: ../repository, folder: git, patches: [fix.diff]}
  - {path: ../folder, folder: folder}
build:
  script: bash $RECIPE_DIR/../common/look.sh {{ environ.get("TEMPLATE", "none") }} > $PREFIX/seen
  script_env: [PASSED]
requirements:
  host: [dependency]
"""

# Writes down all that a script can see.
LOOK = """
echo "$1 $MODE $PASSED $FROM_PKGBUILD"
find git folder -name .git -prune -o -printf '%p %m %l\\n' | sort
find git folder -name .git -prune -o -type f -print | sort | xargs cat
cat $RECIPE_DIR/own.txt $RECIPE_DIR/linked.txt $RECIPE_DIR/../common/named.txt $PREFIX/share/dependency.txt
cat /etc/mark 2>/dev/null
echo "$GIT_DESCRIBE_TAG $GIT_DESCRIBE_NUMBER"
git -C git describe --tags 2>/dev/null
if [ "$(grep -c : /proc/net/dev)" -gt 1 ]; then echo online; fi
"""

PATCH = "--- /dev/null\n+++ b/patched\n@@ -0,0 +1 @@\n+{}\n"


# Asks for a package while it runs, and writes down which releases it got.
BACKEND = """
import importlib.metadata, os, zipfile

def get_requires_for_build_wheel(config_settings=None):
    return ["asked"]

def build_wheel(folder, config_settings=None, metadata_directory=None):
    seen = [importlib.metadata.version("asked"), importlib.metadata.version("declared"), config_settings]
    info, name = "witness-1.dist-info/", "witness-1-py3-none-linux_x86_64.whl"
    files = {"witness.py": f"seen = {seen}", info + "METADATA": "Metadata-Version: 2.1\\nName: witness\\nVersion: 1\\n"}
    files[info + "WHEEL"] = "Wheel-Version: 1.0\\nRoot-Is-Purelib: false\\nTag: py3-none-linux_x86_64\\n"
    files[info + "RECORD"] = "".join(path + ",,\\n" for path in [*files, info + "RECORD"])
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        for path, contents in files.items():
            wheel.writestr(path, contents)
    return name
"""
PYPROJECT = """
[project]
name = "witness"
version = "1"
[build-system]
requires = ["declared"]
build-backend = "backend"
backend-path = ["."]
"""


class Inputs:
    """Each method named edit_* changes one kind of input, and yields whenever the result is to be compared."""

    def __init__(self, pkgbuild, seed):
        self.pkgbuild = pkgbuild
        self.root = pkgbuild.folder / "project"
        self.random = random.Random(seed)
        self.settings = {"runner": "sandbox"}
        pkgbuild.env |= {"SOURCE_DATE_EPOCH": "1700000000"}
        pkgbuild.env |= {"PKGBUILD_SHARED_CACHE_DIR": str(pkgbuild.folder / "results")}

    def word(self):
        """Always of one length, so that no edit shows in a file's size."""
        return f"{self.random.getrandbits(20):05x}"

    def edits(self):
        """The name of each edit, once it is made."""
        yield "nothing"
        kinds = sorted(name for name in dir(self) if name.startswith("edit_"))
        for kind in self.random.sample(kinds, len(kinds)):
            for step, _ in enumerate(getattr(self, kind)()):
                yield f"{kind} {step}"

    def build(self, output, **settings):
        flags = []
        for key, value in (self.settings | settings).items():
            flag = "--" + key.replace("_", "-")
            values = [f"{name}={text}" for name, text in value.items()] if isinstance(value, dict) else value
            if isinstance(value, bool):
                flags += [flag] * value
            else:
                flags += [f"{flag}={each}" for each in (values if isinstance(values, list) else [values])]
        return self.pkgbuild.build(self.root / "recipe", "--output-folder", output, *flags)[0]

    def nightly(self, output, **settings):
        plan = self.root / "plan.yaml"
        plan.write_text(yaml.safe_dump({"recipes": ["recipe"]} | self.settings | settings))
        report = self.pkgbuild.json("nightly", plan, "--output-folder", output)
        return output / report["cells"][0]["packages"][0]["file"]


class ProjectInputs(Inputs):
    def __init__(self, pkgbuild, seed):
        super().__init__(pkgbuild, seed)
        write_files(self.root / "recipe", {"pyproject.toml": PYPROJECT, "backend.py": BACKEND})
        self.settings |= {"no_test": True}
        pkgbuild.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(self.root / "index")}
        self.releases = itertools.count(1)
        for name in ("asked", "declared"):
            self.release(name)

    def release(self, name):
        pure_wheel(self.root / "index", name, str(next(self.releases)), {})

    def edit_index(self):
        for name in self.random.sample(["asked", "declared"], 2):
            self.release(name)
            yield

    def edit_settings(self):
        self.settings["set"] = {"config-settings.word": self.word()}
        yield
        self.settings["strip"] = True
        yield


class RecipeInputs(Inputs):
    def __init__(self, pkgbuild, seed):
        super().__init__(pkgbuild, seed)
        self.settings |= {"channel": [str(self.root / "channel")], "override_channels": True}
        pkgbuild.env |= {"PKGBUILD_CACHE_DIR": str(pkgbuild.folder / "cache")}
        pkgbuild.env |= {"PASSED": "", "GIT_CONFIG_PARAMETERS": "'protocol.file.allow=always'"}
        texts = ["recipe/own.txt", "common/target.txt", "common/named.txt", "folder/a", "folder/b", "folder/deep/c"]
        write_files(self.root, dict.fromkeys(texts, "first\n") | {"recipe/meta.yaml": META, "common/look.sh": LOOK})
        (self.root / "recipe/fix.diff").write_text(PATCH.format("first"))
        (self.root / "recipe/linked.txt").symlink_to("../common/target.txt")
        (self.root / "folder/link").symlink_to("a")
        self.repository = self.root / "repository"
        commit(self.root / "library", {"header": "first\n"})
        commit(self.repository, {"code": "first\n"})
        git(self.repository, "tag", "v1")
        git(self.repository, "submodule", "add", self.root / "library", "library")
        git(self.repository, "commit", "--message=library")
        self.dependency = 1
        self.publish("first")

    def publish(self, text):
        conda_package(self.root / "channel/linux-64", "dependency", str(self.dependency), text=text.encode())
        self.pkgbuild("index", self.root / "channel")

    def rewrite(self, name):
        """Keeps the file's time too, as an archive or a copy does."""
        file = self.root / name
        before = file.stat()
        file.write_text(self.word() + "\n")
        os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    def edit_source_files(self):
        self.rewrite(self.random.choice(["folder/a", "folder/b", "folder/deep/c"]))
        yield
        added = self.root / "folder" / self.word()
        added.touch()
        yield
        added.rename(added.with_name(self.word()))
        yield

    def edit_mode(self):
        file = self.root / self.random.choice(["folder/a", "folder/deep/c"])
        file.chmod(file.stat().st_mode ^ 0o111)
        yield

    def edit_link(self):
        link = self.root / "folder/link"
        target = "b" if link.readlink() == Path("a") else "a"
        link.unlink()
        link.symlink_to(target)
        yield

    def edit_recipe_files(self):
        for name in self.random.sample(["recipe/own.txt", "common/target.txt", "common/named.txt"], 3):
            self.rewrite(name)
            yield
        (self.root / "recipe/fix.diff").write_text(PATCH.format(self.word()))
        yield

    def edit_history(self):
        git(self.repository, "tag", "--force", "v1")
        commit(self.repository, {"code": self.word()})
        yield
        git(self.repository, "tag", "--force", "v1")
        yield

    def edit_submodule(self):
        commit(self.root / "library", {"header": self.word()})
        git(self.repository, "submodule", "update", "--remote")
        git(self.repository, "commit", "--all", "--message=bump")
        yield

    def edit_variables(self):
        self.settings["env"] = {"MODE": self.word()}
        yield
        for name in self.random.sample(["PASSED", "TEMPLATE"], 2):
            self.pkgbuild.env[name] = self.word()
            yield
        self.pkgbuild.env["SOURCE_DATE_EPOCH"] = str(1_700_000_001 + self.random.getrandbits(20))
        yield

    def edit_channel(self):
        self.dependency += 1
        self.publish(self.word())
        yield
        self.publish(self.word())
        yield

    def edit_channel_list(self):
        write_files(self.root / "empty", {f"{subdir}/repodata.json": "{}" for subdir in ("linux-64", "noarch")})
        with Server(files_of(self.root / "empty")) as server:
            self.settings["channel"].append(server.url)
            yield
        self.settings["channel"].pop()

    def edit_runner(self):
        self.settings["runner"] = "host"
        yield
        self.settings["runner"] = "sandbox"

    def edit_options(self):
        levels = {1, 2, 3, 4} - {self.settings.get("compression_level")}
        self.settings["compression_level"] = self.random.choice(sorted(levels))
        yield
        self.settings["waive"] = ["device-code:" + self.word()]
        yield
        self.settings["format"] = "tar.bz2" if self.settings.get("format") == "conda" else "conda"
        yield
        self.settings["network"] = not self.settings.get("network")
        yield
        for name in ("auto_select", "slice"):
            self.settings[name] = True
            yield

    def edit_program(self):
        installed = PROGRAM.parents[1]
        for folder in ("bin", "share"):
            shutil.copytree(installed / folder, self.root / "upgraded" / folder)
        with (self.root / "upgraded/share/pkgbuild/share/long-shebang.sh").open("a") as script:
            script.write(f"FROM_PKGBUILD={self.word()}\n")
        self.pkgbuild.program = self.root / "upgraded/bin/pkgbuild"
        yield

    def edit_image(self):
        names = [f"pkgbuild-test-mark:{uuid.uuid4().hex}" for _ in range(3)]
        try:
            for name in names[:2]:
                files = {"Dockerfile": f"FROM {images.debian_image()}\nCOPY mark /etc/", "mark": self.word()}
                run("docker", "build", "--quiet", "--tag", name, write_files(self.root / "image", files))
            self.settings |= {"runner": "docker", "image": names[0]}
            yield
            run("docker", "tag", names[0], names[2])
            run("docker", "tag", names[1], names[0])
            yield
            self.settings["image"] = names[1]
            yield
        finally:
            run("docker", "rmi", *names, status=None)
        self.settings["runner"] = "sandbox"
        del self.settings["image"]


def compare_after_each_edit(inputs, command):
    """The fields of each result's key, with the digest of its package."""
    folder = inputs.pkgbuild.folder
    results = []
    for edit in inputs.edits():
        cached = getattr(inputs, command)(folder / "kept").read_bytes()
        uncached = getattr(inputs, command)(folder / "fresh", no_cache=True).read_bytes()
        shutil.rmtree(folder / "fresh")
        digest = hashlib.sha256(uncached).hexdigest()
        assert hashlib.sha256(cached).hexdigest() == digest, f"stale after {edit}"
        assert not results or results[-1][1] != digest, f"{edit} changed nothing"
        entries = (json.loads(file.read_text()) for file in folder.glob("results/results/*/data/made.json"))
        results.append(
            (next(dict(made["key"]) for made in entries if made["artifacts"][0]["sha256"] == digest), digest)
        )
    return results


def fields_that_alone_told_packages_apart(results):
    """Without such a field in the key, the later of the two builds would have got the earlier one's package."""
    found = set()
    for (first, first_digest), (second, second_digest) in itertools.combinations(results, 2):
        differing = {name for name in first | second if first.get(name) != second.get(name)}
        if len(differing) == 1 and first_digest != second_digest:
            found |= differing
    return found


def fields_that_changed(results):
    names = set().union(*(key for key, _ in results))
    return {name for name in names if len({key.get(name) for key, _ in results}) > 1}


# These change only together with another field, which says the same in another form.
IN_COMPANY = {"package metadata", "rendered recipe"}
# No edit here changes these. tests/build/key_test.cpp changes each member of a spec.
UNTOUCHED = {"format", "platforms", "glibc", "toolchain", "toolkit", "wheel", "shared", "before shared", "earlier jobs"}
UNTOUCHED |= {"backend requirements", "late packages", "msvc", "plan note"}
SEEDS = [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_build_is_never_stale_and_needs_each_field_of_its_key_for_that(pkgbuild, seed):
    results = compare_after_each_edit(RecipeInputs(pkgbuild, seed), "build")
    fields, changed = set().union(*(key for key, _ in results)), fields_that_changed(results)
    assert changed - fields_that_alone_told_packages_apart(results) == IN_COMPANY
    assert fields - changed == UNTOUCHED


@pytest.mark.parametrize("command", ["build", "nightly"])
def test_a_wheel_is_never_stale(pkgbuild, command):
    results = compare_after_each_edit(ProjectInputs(pkgbuild, 0), command)
    assert {f"pip package {name}" for name in ("asked", "declared")} <= {
        field.partition("-")[0] for field in fields_that_changed(results)
    }
    assert "wheel" in fields_that_alone_told_packages_apart(results)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_night_is_never_stale(pkgbuild, seed):
    assert len(compare_after_each_edit(RecipeInputs(pkgbuild, seed + 100), "nightly")) > 20
