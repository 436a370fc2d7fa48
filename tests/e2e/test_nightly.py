"""Runs of a plan: what is built, held back, kept and resumed."""

import http.server
import json
import shutil
import signal
import threading

import pytest
from cluster import wait_until
from harness import CACHE, PROGRAM, index_of, members, run, write_files
from nightly_project import Project, by_id, commit, git, recipe
from wheels import pure_wheel, torch_wheel

NIGHTLY = {"nightly": {"name": "{name}-nightly"}}
COLOURS = {"colour": ["red", "blue"]}


@pytest.fixture
def project(pkgbuild):
    return Project(pkgbuild)


def add_app(project):
    project.commit({"app/meta.yaml": recipe("app", requirements={"host": ["lib ==0.3"], "run": ["lib ==0.3"]})})


def test_a_plan_without_flavours_builds_the_recipe_as_it_is_and_then_only_what_changed(project):
    project.write_plan(matrix=COLOURS, formats=["tar.bz2", "conda"])
    assert {cell["action"] for cell in project.forecast().values()} == {"build"}
    assert not project.output.exists() and not project.channel.exists()

    assert by_id(project.run()) == {"lib-colourred": "built", "lib-colourblue": "built"}
    assert len(project.published()) == 4 and project.versions("lib") == ["0.3"]
    index_time = (project.channel / "linux-64/repodata.json").stat().st_mtime_ns

    assert {cell["action"] for cell in project.forecast().values()} == {"keep"}
    assert set(by_id(project.run()).values()) == {"unchanged"}
    assert len(project.started()) == 2
    assert (project.channel / "linux-64/repodata.json").stat().st_mtime_ns == index_time

    write_files(project.root, {"src/data.txt": "not committed"})
    assert project.forecast()["lib-colourred"]["reason"] == "its source changed"
    assert by_id(project.run("--only", "colour=red")) == {"lib-colourred": "built"}


def test_what_a_run_writes_inside_the_source_is_no_change(project):
    write_files(project.root, {"meta.yaml": recipe("lib", {"path": "."}), "data.txt": "top"})
    project.write_plan(recipes=[{"path": "meta.yaml", "name": "lib"}])
    assert [by_id(project.run())["lib-colourred"] for _ in range(2)] == ["built", "unchanged"]


@pytest.mark.parametrize("source", [".", "inside"])
def test_a_source_in_the_recipes_folder_does_not_make_the_release_build_again(project, source):
    project.commit({"lib/meta.yaml": recipe("lib", {"path": source}), f"lib/{source}/data.txt": "released"})
    project.git("tag", "v1.0")
    project.write_plan(flavours=["stable", "nightly"])
    project.run()
    project.commit({f"lib/{source}/data.txt": "later"})
    assert list(by_id(project.run()).values()) == ["unchanged", "built"]


def test_stable_is_the_newest_tag_and_nightly_the_head(project):
    for version in ("1.10.0", "1.9.0"):
        project.commit({"src/data.txt": version})
        project.git("tag", f"v{version}")
    head = project.commit({"src/data.txt": "head"})
    write_files(project.root, {"src/data.txt": "not committed"})
    project.write_plan(flavours={"stable": None, **NIGHTLY})

    report = project.run("--stamp", "2026-03-01T06:10:00Z")
    assert project.versions("lib") == ["1.10.0"]
    assert project.versions("lib-nightly") == ["1.10.1.dev20260301061000"]
    assert members(project.package_of(report, "lib-stable-colourred"))["share/lib.txt"] == b"1.10.0"
    assert members(project.package_of(report, "lib-nightly-colourred"))["share/lib.txt"] == b"head"
    assert by_id(report, "commit")["lib-nightly-colourred"] == head

    again = project.run()
    assert set(by_id(again).values()) == {"unchanged"}
    assert by_id(again, "version") == by_id(report, "version")


def test_a_named_repository_is_cloned_with_its_submodules(project, tmp_path):
    commit(tmp_path / "part", {"data.txt": "from the submodule"})
    commit(tmp_path / "upstream", {"README": "x"})
    git(tmp_path / "upstream", "submodule", "add", tmp_path / "part", "src")
    git(tmp_path / "upstream", "commit", "--message=add")
    project.write_plan(source={"git": (tmp_path / "upstream").as_uri()}, flavours=NIGHTLY)
    report = project.run()
    assert members(project.package_of(report, "lib-nightly-colourred"))["share/lib.txt"] == b"from the submodule"


@pytest.mark.parametrize("flavours", [{"flavours": ["nightly"]}, {}])
def test_path_filters_skip_a_cell_when_only_other_files_changed(project, flavours):
    project.write_plan(paths=["*.txt"], **flavours)
    statuses = []
    for change in ("src/data.txt", "src/notes.md", "src/data.txt", "lib/helper.sh"):
        project.commit({change: str(statuses)})
        statuses += by_id(project.run()).values()
    assert statuses == ["built", "unchanged", "built", "built"]

    project.write_plan(paths=["*.txt", "dta.txt"], **flavours)
    (warning,) = project.pkgbuild("nightly", project.plan, "--dry-run").stderr.splitlines()
    assert "no source file matches" in warning and "dta.txt" in warning


def test_a_new_release_of_a_dependency_builds_the_cell_again(project):
    def release(version):
        write_files(project.root, {"dep/meta.yaml": f"package: {{name: dep, version: '{version}'}}"})
        project.pkgbuild.build(project.root / "dep", "--override-channels", "--output-folder", project.root / "deps")

    project.commit({"lib/meta.yaml": recipe("lib", requirements={"host": ["dep"]})})
    release("1")
    project.write_plan(channels=["./deps"], flavours=["nightly"])
    project.run()
    release("2")
    (cell,) = project.run()["cells"]
    assert cell["status"] == "built" and "dependencies changed" in cell["reason"]


def test_a_failed_cell_holds_back_only_what_needs_it(project, tmp_path):
    add_app(project)
    hook = 'echo "$PKGBUILD_FAILED_CELLS" > failed; cp "$PKGBUILD_REPORT/summary.md" .'
    project.write_plan(recipes=["app", "lib"], matrix=COLOURS, flavours=NIGHTLY, on_failure=hook)
    (project.control / "fail-lib-red").touch()

    report = project.run(status=1)
    assert by_id(report) == {
        "lib-nightly-colourred": "failed",
        "app-nightly-colourred": "blocked",
        "lib-nightly-colourblue": "built",
        "app-nightly-colourblue": "built",
    }
    assert sorted(record["name"] for record in project.published().values()) == ["app-nightly", "lib-nightly"]
    assert (project.root / "failed").read_text() == "lib-nightly-colourred app-nightly-colourred\n"
    assert "told to <fail>" in (project.root / "summary.md").read_text()

    (project.control / "fail-lib-red").unlink()
    (project.root / "failed").unlink()
    assert list(by_id(project.run()).values()) == ["built", "built", "unchanged", "unchanged"]
    assert not (project.root / "failed").exists()


def test_one_stamp_and_one_commit_hold_for_a_run_and_its_packages_appear_together(project):
    add_app(project)
    project.write_plan(recipes=["app", "lib"], flavours=NIGHTLY)
    for name in ("lib", "app"):
        (project.control / f"hold-{name}-red").touch()
    process = project.pkgbuild.start("nightly", project.plan, "--stamp", "2026-03-01T23:59:59Z")
    wait_until(project.started)
    project.commit({"src/data.txt": "pushed meanwhile"})
    project.plan.write_text("edited: [meanwhile")
    (project.control / "hold-lib-red").unlink()
    wait_until(lambda: project.started() == ["lib-red", "app-red"] or process.poll() is not None)
    assert not project.published()
    (project.control / "hold-app-red").unlink()
    output = process.communicate()[0]
    assert process.returncode == 0, output

    version = "0.3.1.dev20260301235959"
    assert project.versions("lib-nightly") == project.versions("app-nightly") == [version]
    (app,) = project.channel.glob("linux-64/app-nightly-*")
    assert members(app)["share/app.txt"] == b"one"
    assert index_of(app)["depends"] == [f"lib-nightly >={version}"]


def test_a_recipe_yaml_that_needs_another_cell_stays_unchanged(project):
    project.commit({"app/recipe.yaml": "package: {name: app, version: 1}\nrequirements: {host: [lib]}"})
    project.write_plan(recipes=["lib", "app"])
    report = project.run()
    rendered = members(project.package_of(report, "app-colourred"))["info/recipe/rendered_recipe.yaml"]
    assert b"file:" not in rendered
    assert set(by_id(project.run()).values()) == {"unchanged"}


def test_a_pattern_works_in_a_map_of_new_names(project):
    project.write_plan(flavours={"nightly": {"name": {"lib": "{name}-edge"}}})
    project.run()
    assert [record["name"] for record in project.published().values()] == ["lib-edge"]


def test_a_dependent_builds_against_an_upstream_that_has_not_changed(project):
    add_app(project)
    project.write_plan(recipes=[{"path": "lib", "paths": ["data.txt"]}, "app"], flavours=NIGHTLY)
    project.run()
    project.commit({"src/notes.md": "new"})
    report = project.run("--only", "recipe=app")
    assert by_id(report) == {"lib-nightly-colourred": "unchanged", "app-nightly-colourred": "built"}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_and_a_second_one_does_not_overlap(project, how):
    project.write_plan(matrix=COLOURS, flavours=NIGHTLY)
    (project.control / "hold-lib-blue").touch()
    process = project.pkgbuild.start("nightly", project.plan, "--parallel", "1")
    wait_until(lambda: project.started() == ["lib-red", "lib-blue"])
    assert "already running" in project.pkgbuild("nightly", project.plan, status=1).stderr
    process.send_signal(how)
    process.communicate()
    (killed,) = (project.output / "runs").iterdir()
    project.commit({"src/data.txt": "after the kill"})
    (project.control / "hold-lib-blue").unlink()

    report = project.run()
    assert report["id"] == killed.name and set(by_id(report).values()) == {"built"}
    assert project.started().count("lib-red") == 1
    assert len(project.published()) == 2 and len(project.versions("lib-nightly")) == 1
    assert members(project.package_of(report, "lib-nightly-colourblue"))["share/lib.txt"] == b"one"


def test_a_cell_ends_at_its_time_limit(project):
    project.write_plan(matrix=COLOURS, include=[{"colour": "blue", "timeout": "2s"}])
    (project.control / "hold-lib-blue").touch()
    report = project.run(status=1)
    assert by_id(report) == {"lib-colourred": "built", "lib-colourblue": "failed"}
    assert "time limit of 2" in by_id(report, "reason")["lib-colourblue"]


def test_a_passing_network_fault_is_tried_again(project):
    class Flaky(http.server.BaseHTTPRequestHandler):
        """Fails until the cell's second attempt has begun."""

        def do_GET(self):
            self.send_response(200 if "lib-colourred: trying again" in said.read_text() else 503)
            self.send_header("Content-Length", "4")
            self.end_headers()
            self.wfile.write(b"data")

    said = project.control / "said"
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        source = {"url": f"http://127.0.0.1:{server.server_port}/data.txt"}
        project.commit({"lib/meta.yaml": recipe("lib", source)})
        variables = project.pkgbuild.env | {"CONDA_REMOTE_MAX_RETRIES": "0"}
        run("sh", "-c", '"$@" 2>"$0"', said, PROGRAM, "nightly", project.plan, env=variables)
        server.shutdown()
    (cell,) = json.loads((project.output / "latest/report.json").read_text())["cells"]
    assert (cell["status"], cell["attempts"]) == ("built", 2)


def test_checks_run_against_the_installed_package_and_keep_their_files(project):
    checks = [{"name": "copié", "run": 'cp "$PREFIX/share/lib.txt" "seen é.txt"'}]
    failing = {"colour": "blue", "checks": [{"name": "bench", "run": "echo 9 > seconds; exit 1"}]}
    project.write_plan(matrix=COLOURS, checks=checks, include=[failing])
    report = project.run(status=1)
    assert by_id(report) == {"lib-colourred": "built", "lib-colourblue": "failed"}
    assert (project.output / "latest/cells/lib-colourred/checks/copié/seen é.txt").read_text() == "one"
    assert "checks/bench/seconds" in by_id(report, "check_files")["lib-colourblue"]
    assert len(project.published()) == 1


def test_an_axis_that_a_recipe_ignores_builds_it_once(project):
    project.write_plan(matrix={"colour": ["red"], "python": ["3.11", "3.12"]})
    assert by_id(project.run()) == {"lib-colourred-py3.11": "built", "lib-colourred-py3.12": "skipped"}


def test_cells_may_need_one_another_to_run_but_not_to_build(project):
    def require_each_other(section):
        pairs = [("lib", "app"), ("app", "lib")]
        project.commit({f"{one}/meta.yaml": recipe(one, requirements={section: [other]}) for one, other in pairs})

    project.write_plan(recipes=["app", "lib"], test=False)
    require_each_other("run")
    assert by_id(project.run()) == {"app-colourred": "built", "lib-colourred": "built"}
    require_each_other("host")
    said = project.pkgbuild("nightly", project.plan, status=2).stderr
    assert "these cells need one another: app-colourred -> lib-colourred -> app-colourred" in said


def test_toolkits_that_would_share_a_file_name_are_refused(project):
    project.commit({"lib/meta.yaml": "package: {name: lib, version: '1'}\nbuild: {string: same}\n"})
    project.write_plan(matrix={"cuda": ["12.6", "cpu"]})
    assert "different packages named linux-64/lib-1-same" in project.pkgbuild("nightly", project.plan, status=2).stderr


def test_every_git_source_of_a_recipe_yaml_stays_at_the_commit_of_the_start(project, tmp_path):
    for name in ("first", "second"):
        commit(tmp_path / name, {"data.txt": name})
    sources = [{"git": (tmp_path / name).as_uri(), "target_directory": name} for name in ("first", "second")]
    build = {"script": "cat first/data.txt second/data.txt > $PREFIX/both"}
    text = json.dumps({"package": {"name": "both", "version": "2.0"}, "source": sources, "build": build})
    project.commit({"both/recipe.yaml": text})
    project.write_plan(recipes=["both"], matrix={}, flavours=NIGHTLY)
    project.run("--step", "start")
    for name in ("first", "second"):
        commit(tmp_path / name, {"data.txt": "later"})
    project.run("--step", "build")
    package = project.package_of(project.run("--step", "publish"), "both-nightly")
    assert members(package)["both"] == b"firstsecond" and package.name.startswith("both-nightly-2.0.1.dev")


def test_a_python_project_gets_the_nightly_name_and_version_without_an_edit(project):
    project.pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(CACHE)
    pyproject = """
        [build-system]
        requires = ["setuptools"]
        build-backend = "setuptools.build_meta"
        [project]
        name = "tiny"
        version = "0.1"
    """
    project.commit({"tiny/pyproject.toml": pyproject, "tiny/tiny.py": "VALUE = 1\n"})
    project.git("tag", "v2.0")
    plan = {"recipes": ["tiny"], "matrix": {"python": "3.12"}, "runner": "auto", "override_channels": False}
    project.write_plan(**plan, env={}, test=False, flavours=NIGHTLY)
    project.run("--stamp", "2026-03-01T06:10:00Z")
    (wheel,) = project.channel.rglob("*.whl")
    metadata = members(wheel)["tiny_nightly-2.0.1.dev20260301061000.dist-info/METADATA"]
    assert b"Version: 2.0.1.dev20260301061000" in metadata
    assert set(by_id(project.run()).values()) == {"unchanged"}


def test_a_newer_pip_requirement_builds_the_cell_again(project, tmp_path):
    project.pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(CACHE)
    links = tmp_path / "links"
    links.mkdir()
    pure_wheel(links, "pkgbuild_test_framework", "1.0", {"framework.py": ""})
    pyproject = """
        [build-system]
        requires = ["setuptools", "pkgbuild-test-framework"]
        build-backend = "setuptools.build_meta"
        [project]
        name = "tiny"
        version = "0.1"
    """
    project.commit({"tiny/pyproject.toml": pyproject, "tiny/tiny.py": ""})
    plan = {"recipes": ["tiny"], "matrix": {"python": "3.12"}, "runner": "auto", "override_channels": False}
    project.write_plan(**plan, env={}, test=False, flavours=NIGHTLY, pip={"find_links": [str(links)]})
    statuses = [*by_id(project.run("--stamp", "2026-03-01T06:10:00Z")).values(), *by_id(project.run()).values()]
    pure_wheel(links, "pkgbuild_test_framework", "2.0", {"framework.py": ""})
    assert [*statuses, *by_id(project.run()).values()] == ["built", "unchanged", "built"]


def test_a_project_is_checked_with_a_release_and_a_pre_release_of_torch_from_a_local_index(project, tmp_path):
    project.pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(CACHE)
    for version in ("0.0.1", "0.0.2", "0.1rc1"):
        project.pkgbuild("upload", "--to", project.root / "index", torch_wheel(tmp_path, version))
    project.commit({"tiny/pyproject.toml": '[project]\nname = "tiny"\nversion = "0.1"\n', "tiny/tiny.py": ""})
    report = "import json, torch.version as v; print(json.dumps({'torch': v.__version__}))"
    plan = {"recipes": ["tiny"], "runner": "auto", "override_channels": False, "env": {}, "publish": {}}
    plan |= {
        "matrix": {"cpu": True, "torch": ["0.0.1", "0.1rc1"]},
        "pip": {"extra_index_urls": ["./index/wheels/simple"]},
    }
    plan |= {"checks": [{"name": "which", "run": f'python -c "{report}" > results.json'}]}
    project.write_plan(**plan)
    results = by_id(project.run(), "results")
    assert [each["which"]["torch"] for each in results.values()] == ["0.0.1", "0.1rc1"]


def test_a_changed_sdist_is_a_changed_source(project, tmp_path):
    project.pkgbuild.env["PKGBUILD_CACHE_DIR"] = str(CACHE)

    def release(text):
        files = {"PKG-INFO": "Name: tiny\nVersion: 0.1\n", "tiny.py": text}
        write_files(tmp_path / "tiny-0.1", files | {"pyproject.toml": '[project]\nname = "tiny"\nversion = "0.1"\n'})
        shutil.make_archive(str(project.root / "tiny-0.1"), "gztar", tmp_path, "tiny-0.1")

    release("x = 1")
    project.write_plan(recipes=["tiny-0.1.tar.gz"], matrix={}, runner="auto", override_channels=False, test=False)
    assert [by_id(project.run()), by_id(project.run())] == [{"tiny": "built"}, {"tiny": "unchanged"}]
    release("x = 2")
    assert project.forecast()["tiny"]["reason"] == "its source changed"


@pytest.mark.parametrize("keys", ["{conda: {name: other, %s: [zlib]}}", "{conda.name: other, conda.%s: [zlib]}"])
def test_a_plan_sets_a_projects_keys_and_a_mistake_has_the_plans_line(project, keys):
    pyproject = '[project]\nname = "tiny"\nversion = "0.1"\n[tool.pkgbuild]\nconda.name = "own"\n'
    project.commit({"tiny/pyproject.toml": pyproject})
    plan = "recipes: [tiny]\nset:\n  conda: {name: early}\ninclude:\n  - {recipe: tiny, set: " + keys + "}\n"
    project.plan.write_text(plan % "host")
    (cell,) = project.run("--step", "start")["cells"]
    assert cell["names"] == ["other"]
    project.plan.write_text(plan % "hots")
    (cell,) = project.forecast(status=None).values()
    assert "night.yaml:5" in cell["reason"] and "hots" in cell["reason"]


def test_a_broken_recipe_or_a_missing_tag_fails_only_its_own_cells(project):
    project.commit({"broken/meta.yaml": "package:\n  name: {{ oops(\n"})
    project.write_plan(recipes=["broken", "lib"], flavours=["stable", "nightly"])
    report = project.run(status=1)
    assert list(by_id(report).values()) == ["failed", "failed", "failed", "built"]
    assert "meta.yaml:2" in by_id(report, "reason")["broken-stable-colourred"]
    assert "has no tag" in by_id(report, "reason")["lib-stable-colourred"]


def test_a_mistake_in_the_plan_stops_it_before_anything_builds(project):
    project.plan.write_text("recipes: [lib]\npublish:\n  to: ftp://somewhere/else\n")
    assert "night.yaml:3" in project.pkgbuild("nightly", project.plan, status=2).stderr
    assert not project.started()


def test_a_plan_saved_on_windows_gives_the_same_cells(project):
    clean = project.forecast()
    project.plan.write_bytes(b"\xef\xbb\xbf" + project.plan.read_bytes().replace(b"\n", b"\r\n"))
    assert project.forecast() == clean


def test_shards_run_side_by_side_and_cover_the_plan_once(project):
    add_app(project)
    project.write_plan(recipes=["app", "lib"], matrix=COLOURS, flavours=["nightly"])
    arguments = ["nightly", project.plan, "--stamp", "2026-03-01T06:10:00Z", "--shard"]
    for shard in [project.pkgbuild.start(*arguments, f"{index}/3") for index in (1, 2, 3)]:
        output = shard.communicate()[0]
        assert shard.returncode == 0, output
    assert sorted(project.started()) == ["app-blue", "app-red", "lib-blue", "lib-red"]
    assert len(project.published()) == 4 and len(project.versions("app")) == 1
