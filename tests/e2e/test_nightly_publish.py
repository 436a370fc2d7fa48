"""What a plan publishes, and what it prunes."""

import pytest
from harness import members, write_files
from nightly_project import Project, by_id, conda_create


@pytest.fixture
def project(pkgbuild):
    return Project(pkgbuild)


def publish(**keys):
    return {"to": "./channel", **keys}


def test_conda_installs_the_newest_commit_and_only_old_nightlies_are_pruned(pkgbuild, tmp_path):
    project = Project(pkgbuild, "project")
    project.git("tag", "v1.0")
    project.write_plan(flavours=["stable", "nightly"], publish=publish(keep=2))
    versions = []
    for night in ("first", "second", "third"):
        project.commit({"src/data.txt": night})
        report = project.run()
        versions.append(by_id(report, "version")["lib-nightly-colourred"])
    assert project.versions("lib") == ["1.0", *versions[1:]]
    assert [versions[0] in file["file"] for file in report["pruned"]] == [True]
    assert (conda_create(tmp_path, "-c", project.channel, "lib") / "share/lib.txt").read_text() == "third"


def test_the_last_build_of_a_variant_that_keeps_failing_stays(project):
    project.write_plan(flavours=["nightly"], matrix={"colour": ["red", "blue"]}, publish=publish(keep=1))
    (first_blue,) = by_id(project.run(), "packages")["lib-nightly-colourblue"]
    (project.control / "fail-lib-blue").touch()
    project.commit({"src/data.txt": "two"})
    (second_red,) = by_id(project.run(status=1), "packages")["lib-nightly-colourred"]
    assert {record["sha256"] for record in project.published().values()} == {first_blue["sha256"], second_red["sha256"]}


@pytest.mark.parametrize(
    "choice, contents, outcome",
    [
        ({}, [b"one"], "skipped"),
        ({"if_exists": "replace"}, [b"three"], "replaced"),
        ({"if_exists": "next-build-number"}, [b"one", b"two", b"three"], "uploaded"),
    ],
)
def test_a_rebuilt_file_whose_name_is_taken(project, choice, contents, outcome):
    project.write_plan(publish=publish(**choice))
    project.run()
    write_files(project.root, {"src/data.txt": "two"})
    project.run()
    write_files(project.root, {"src/data.txt": "three"})
    (cell,) = project.run("--output-folder", "without-records")["cells"]
    assert cell["publications"][0]["outcome"].startswith(outcome)
    files = sorted(project.published().items(), key=lambda file: file[1]["build_number"])
    assert [members(project.channel / "linux-64" / name)["share/lib.txt"] for name, _ in files] == contents
    assert by_id(project.run("--output-folder", "without-records")) == {"lib-colourred": "unchanged"}


def test_only_the_named_branch_publishes_and_a_withheld_build_is_published_later(project):
    project.write_plan(publish=publish(branch="main", label="dev"))
    project.git("checkout", "-b", "topic")
    assert by_id(project.run(), "withheld") == {"lib-colourred": "the branch is topic, not main"}
    project.git("checkout", "main")
    pull_request = {"GITHUB_EVENT_NAME": "pull_request_target", "GITHUB_REF": "refs/heads/main"}
    assert by_id(project.run(env=pull_request), "withheld") == {"lib-colourred": "this is a pull request"}
    project.run("--no-publish")
    assert not project.channel.exists()

    project.run()
    assert len(project.published("label/dev")) == 1 and not project.published()
    assert project.started() == ["lib-red"]


def test_a_destination_that_fails_is_owed_the_build_and_holds_back_no_other(project):
    project.write_plan(publish={"to": ["./blocked/channel", "./channel"]}, flavours=["nightly"])
    (project.root / "blocked").write_text("a file where a folder should be")
    (cell,) = project.run(status=1)["cells"]
    assert "blocked" in cell["publish_error"] and len(project.published()) == 1

    (project.root / "blocked").unlink()
    (cell,) = project.run()["cells"]
    assert cell["status"] == "unchanged"
    assert ["blocked" in sent["destination"] for sent in cell["publications"]] == [True]


def test_a_pull_request_needs_no_credentials(project):
    project.write_plan(publish={"to": "s3://bucket/channel"})
    report = project.run(env={"GITHUB_REF": "refs/pull/7/merge", "AWS_ENDPOINT_URL": "http://127.0.0.1:9"})
    assert by_id(report) == {"lib-colourred": "built"}


def test_a_password_in_the_plan_reaches_no_record(project):
    project.write_plan(publish={"to": "pypi+http://me:hunter2@127.0.0.1:9/"}, pip={"index_url": "http://me:hunter2@x/"})
    done = project.pkgbuild("nightly", project.plan, status=1)
    assert project.started() and "hunter2" not in done.stdout + done.stderr
    assert not [file for file in project.output.rglob("*") if file.is_file() and b"hunter2" in file.read_bytes()]
