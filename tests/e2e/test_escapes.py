"""No member, patch, link or name makes pkgbuild write outside the folder that it belongs in."""

import bz2
import io
import json
import os
import tarfile
import zipfile

import pytest
from harness import write_files
from loopback import Server
from made_packages import conda_package, sha256, tar, wheel

PACKAGE = "package: {name: demo, version: 1}\n"
# Leads to the root from any folder of a build.
UP = "../" * 20


@pytest.fixture
def outside(pkgbuild, tmp_path):
    """A folder with one file, which must be all that it holds after the test."""
    pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(tmp_path / "cache")
    folder = write_files(tmp_path / "outside", {"kept/file": "kept\n"})
    yield folder
    assert sorted(os.listdir(folder)) == ["kept"]
    assert {path.name: path.read_text() for path in (folder / "kept").iterdir()} == {"file": "kept\n"}


def build(pkgbuild, files, *flags, status=(1, 2)):
    """The message of a build that must end with one of these."""
    recipe = write_files(pkgbuild.folder / "recipe", files)
    done = pkgbuild("--override-channels", "--runner", "sandbox", *flags, recipe, status=None)
    assert done.returncode in status, done.stderr
    return done.stderr


def tar_with_links(links, files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, target in links.items():
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(member)
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "key", ["package: {name: 'X', version: 1}", "package: {name: demo, version: 'X'}", PACKAGE + "build: {string: 'X'}"]
)
@pytest.mark.parametrize("file", ["meta.yaml", "recipe.yaml"])
def test_a_name_version_or_build_string(pkgbuild, outside, key, file):
    assert f"{file}:" in build(pkgbuild, {file: key.replace("X", f"{UP}{outside}/x")}, status=[2])


@pytest.mark.parametrize("key", ["folder", "fn"])
def test_a_sources_folder_or_file_name(pkgbuild, outside, key):
    source = f"source: {{url: '{outside}/kept/file', {key}: '{UP}{outside}/x'}}"
    assert "work folder" in build(pkgbuild, {"meta.yaml": PACKAGE + source})


@pytest.mark.parametrize("way", ["dots", "absolute", "link"])
def test_a_member_of_a_source(pkgbuild, tmp_path, outside, way):
    name = {"dots": f"{UP}{outside}/x", "absolute": f"{outside}/x", "link": "link/x"}[way]
    (tmp_path / "source.tar").write_bytes(tar_with_links({"link": outside}, {name: b"x"}))
    assert "outside the folder" in build(pkgbuild, {"meta.yaml": f"{PACKAGE}source: {{url: '{tmp_path}/source.tar'}}"})


@pytest.mark.parametrize("way", ["dots", "absolute", "link", "linked file", "own link"])
def test_a_patch(pkgbuild, tmp_path, outside, way):
    source = write_files(tmp_path / "source", {"readme": ""})
    (source / "link").symlink_to(outside)
    (source / "linked").symlink_to(outside / "kept/file")
    name = {"dots": f"{UP}{outside}/kept/file", "absolute": f"{outside}/kept/file", "linked file": "linked"}
    name = name.get(way, "made/kept/file" if way == "own link" else "link/kept/file")
    patch = f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-kept\n+changed\n"
    if way == "absolute":
        patch = patch.replace(" a//", " /").replace(" b//", " /")
    if way == "own link":
        link = "diff --git a/made b/made\nnew file mode 120000\n--- /dev/null\n+++ b/made\n@@ -0,0 +1 @@\n"
        patch = f"{link}+{outside}\n\\ No newline at end of file\ndiff --git a/{name} b/{name}\n{patch}"
    files = {"meta.yaml": PACKAGE + "source: {path: ../source, patches: [a.patch]}", "a.patch": patch}
    assert "a.patch does not apply" in build(pkgbuild, files)


EVERYTHING = {
    "meta.yaml": PACKAGE
    + """
build: {entry_points: ["tool = demo:main"]}
test: {files: [LICENSE], commands: ["true"]}
about: {license_file: LICENSE}
""",
    "recipe.yaml": PACKAGE
    + """
build: {python: {entry_points: ["tool = demo:main"]}}
tests: [{script: "true", files: {recipe: [LICENSE]}}]
about: {license_file: LICENSE}
""",
}
OUR_FOLDERS = ["bin", "info", "info/licenses", "info/recipe", "info/test", "info/tests", "etc", "etc/conda/test-files"]


@pytest.mark.parametrize("file", EVERYTHING)
@pytest.mark.parametrize("folder", OUR_FOLDERS)
def test_a_link_that_the_script_puts_where_pkgbuild_adds_files(pkgbuild, outside, folder, file):
    script = f"mkdir -p $(dirname $PREFIX/{folder}) && ln -s {outside} $PREFIX/{folder}"
    files = {file: EVERYTHING[file], "build.sh": script, "post-link.sh": "true", "LICENSE": "text"}
    build(pkgbuild, files, "--no-test", status=(0, 1, 2))


def test_an_entry_point(pkgbuild, outside):
    build(pkgbuild, {"meta.yaml": PACKAGE + f"build: {{entry_points: ['{UP}{outside}/x = demo:main']}}"})


def package_with(folder, name, links, files, listed=None):
    """A package whose paths.json lists `listed`, or else its links and files."""
    paths = [{"_path": path, "path_type": "softlink", "size_in_bytes": 0} for path in links]
    paths += [{"_path": path, "path_type": "hardlink", "size_in_bytes": 1} for path in listed or files]
    index = {"name": name, "version": "1", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}
    info = {"index.json": index, "paths.json": {"paths": paths, "paths_version": 1}}
    members = {f"info/{key}": json.dumps(value).encode() for key, value in info.items()} | dict.fromkeys(files, b"x")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}-1-0.tar.bz2").write_bytes(bz2.compress(tar_with_links(links, members)))


def test_a_dependency_that_lists_a_path_outside_the_prefix(pkgbuild, tmp_path, outside):
    package_with(tmp_path / "dist/linux-64", "base", {}, [], listed=[f"{UP}{outside}/kept/file"])
    pkgbuild("index", "dist")
    assert "outside" in build(pkgbuild, {"meta.yaml": PACKAGE + "requirements: {host: [base]}"})


@pytest.mark.parametrize("folder", ["share", "conda-meta"])
def test_a_dependency_that_installs_through_the_link_of_another(pkgbuild, tmp_path, outside, folder):
    for linker, writer in [("aa", "zz"), ("zy", "ab")]:
        package_with(tmp_path / "dist/linux-64", linker, {folder: outside}, [])
        package_with(tmp_path / "dist/linux-64", writer, {}, [f"{folder}/x"])
        pkgbuild("index", "dist")
        assert "outside" in build(pkgbuild, {"meta.yaml": PACKAGE + f"requirements: {{host: [{linker}, {writer}]}}"})


def test_a_file_name_in_a_channels_index(pkgbuild, tmp_path, outside):
    data = conda_package(tmp_path / "made", "base").read_bytes()
    record = {"name": "base", "version": "1.0", "build": "0", "build_number": 0, "depends": [], "subdir": "linux-64"}
    index = {"packages": {f"{UP}{outside}/kept.tar.bz2": record | {"sha256": sha256(data), "size": len(data)}}}

    def answer(request):
        if request.path.endswith("repodata.json"):
            return 200, index if "linux-64" in request.path else {"packages": {}}
        return (200, data) if request.path.endswith(".tar.bz2") else (404, b"")

    with Server(answer) as server:
        files = {"meta.yaml": PACKAGE + "requirements: {host: [base]}"}
        assert "file name" in build(pkgbuild, files, "-c", server.url + "/channel")


@pytest.mark.parametrize("key", ["name", "version", "build", "subdir"])
def test_the_record_of_an_uploaded_package(pkgbuild, tmp_path, outside, key):
    index = {"name": "demo", "version": "1", "build": "0", "build_number": 0, "subdir": "linux-64"}
    members = {"info/index.json": json.dumps(index | {key: f"{UP}{outside}/x"}).encode()}
    (tmp_path / "demo-1-0.tar.bz2").write_bytes(bz2.compress(tar(members)))
    assert f"no valid {key}" in pkgbuild("upload", "--to", "./channel", "demo-1-0.tar.bz2", status=2).stderr


def test_a_member_of_a_wheel(pkgbuild, tmp_path, outside):
    file = wheel(tmp_path, tag="py3-none-linux_x86_64")
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr(f"{UP}{outside}/x", "x")
    assert "outside the folder" in pkgbuild("repair", file, status=2).stderr
