"""list, promote and prune. The rules of pruning are in tests/channel/prune_test.cpp."""

import json
import os
import time

import pytest
from made_packages import conda_package, wheel

pytest_plugins = ["channel_servers", "destinations"]


def nightlies(folder, nights, name="demo", build="0", **index):
    return [conda_package(folder, name, f"1.0.dev{night}", build, **index) for night in nights]


@pytest.mark.parametrize("to", ["folder", "s3", "anaconda", "quetz"], indirect=True)
def test_prune_keeps_the_newest_of_each_variant_and_all_releases(to, tmp_path):
    gpu = nightlies(tmp_path, [8, 9], build="cuda126_h0123abc_0")
    cpu = nightlies(tmp_path, [9, 10, 11], build="cpu_h4567def_0")
    release = conda_package(tmp_path, version="0.9")
    to("upload", *gpu, *cpu, release)
    everything, doomed = to.files(), sorted(file.name for file in [gpu[0], *cpu[:2]])

    assert sorted(file["file_name"] for file in to.json("prune", "--keep", "1", "--dry-run")) == doomed
    assert to.files() == everything
    assert sorted(file["file_name"] for file in to.json("prune", "--keep", "1")) == doomed
    assert to.names() == sorted(file.name for file in [gpu[1], cpu[2], release])
    to.check_indexes()


@pytest.mark.parametrize("to", ["folder", "s3", "anaconda"], indirect=True)
def test_prune_keeps_a_wheel_that_another_pins(to, tmp_path):
    libraries = [wheel(tmp_path, "my_lib", f"1.0.dev{night}+cu126") for night in (8, 9, 10)]
    app = wheel(tmp_path, "app", fields='Requires-Dist: My.Lib==1.0.dev8; sys_platform == "linux"\n')
    to("upload", *libraries, app)
    to("prune", "--keep", "1", "my-lib")
    assert to.names() == sorted(file.name for file in [app, libraries[0], libraries[2]])
    to.check_indexes()


@pytest.mark.parametrize("to", ["folder", "anaconda"], indirect=True)
def test_pruning_one_label_leaves_the_file_under_another(to, tmp_path):
    files = nightlies(tmp_path, [1, 2, 3])
    to("upload", "--label", "nightly", *files)
    to("promote", "--from-label", "nightly", "--to-label", "blessed", "--copy", "demo/1.0.dev1")
    to("prune", "--label", "nightly", "--keep", "1")
    assert set(to.files()) == {("nightly", files[2].name), ("blessed", files[0].name)}


def test_age_and_size_limits_leave_a_minimum(to_folder, tmp_path):
    files = nightlies(tmp_path, [1, 2, 3, 4], text=os.urandom(10_000))
    to_folder("upload", *files)
    for days, file in zip([90, 80, 70, 60], files):
        os.utime(to_folder.path / "linux-64" / file.name, (time.time() - days * 86400,) * 2)

    to_folder("prune", "--max-size", "35kB")
    assert to_folder.names() == [file.name for file in files[1:]]
    to_folder("prune", "--older-than", "75d")
    assert to_folder.names() == [file.name for file in files[2:]]
    assert "still more than 1kB" in to_folder("prune", "--older-than", "1d", "--max-size", "1kB").stderr
    assert to_folder.names() == [files[3].name]


def without(key):
    def spoil(reply):
        del reply["files"][-1][key]
        return reply

    return spoil


@pytest.mark.parametrize(
    "spoil",
    [
        lambda reply: json.dumps(reply).encode()[:-40],
        lambda reply: b"<html>Down for maintenance</html>",
        lambda reply: {"name": "demo"},
        lambda reply: reply | {"files": [*reply["files"], None]},
        lambda reply: reply | {"files": [*reply["files"], reply["files"][0] | {"version": "1..dev?"}]},
        without("version"),
        without("upload_time"),
        without("attrs"),
    ],
)
def test_a_malformed_listing_deletes_nothing(to_anaconda, tmp_path, spoil):
    def answer(request):
        status, reply = to_anaconda.site.api(request)
        return status, spoil(json.loads(json.dumps(reply))) if request.path.endswith("/demo") else reply

    to_anaconda("upload", *nightlies(tmp_path, [1, 2, 3]), *nightlies(tmp_path, [1, 2], "another"))
    to_anaconda.api.answer = answer
    to_anaconda("prune", "--keep", "1", status=1)
    assert len(to_anaconda.files()) == 5


@pytest.mark.parametrize(("old", "new"), [(b"</ListBucketResult>", b""), (b"<IsTruncated>false", b"<IsTruncated>true")])
def test_a_truncated_s3_listing_deletes_nothing(to_s3, tmp_path, old, new):
    to_s3("upload", *nightlies(tmp_path, [1, 2]))
    forward = to_s3.proxy.answer

    def answer(request):
        status, body, _ = forward(request)
        return status, body.replace(old, new) if b"demo-" in body else body

    to_s3.proxy.answer = answer
    assert "incomplete" in to_s3("prune", "--keep", "1", status=1).stderr
    assert len(to_s3.files()) == 2


def test_an_s3_listing_is_read_to_its_last_page(to_s3, tmp_path):
    to_s3("upload", conda_package(tmp_path, "zebra"))
    for number in range(1001):
        to_s3.put(f"linux-64/note{number}.txt", b"")
    assert [file["name"] for file in to_s3.json("list")] == ["zebra"]
    assert any("continuation-token" in request.target for request in to_s3.proxy.requests)


def test_an_unreadable_package_stops_pruning_since_its_pins_are_unknown(to_folder, tmp_path):
    to_folder("upload", *nightlies(tmp_path, [1, 2]))
    (to_folder.path / "linux-64/app-1.0-0.conda").write_text("damaged")
    assert "app-1.0-0.conda" in to_folder("prune", "--keep", "1", status=1).stderr
    assert len(to_folder.files()) == 3


@pytest.mark.parametrize("rule", [[], ["--keep", "0"], ["--older-than", "soon"], ["--max-size", "big"]])
def test_prune_needs_a_valid_rule(to_folder, tmp_path, rule):
    to_folder("upload", *nightlies(tmp_path, [1, 2]))
    to_folder("prune", *rule, status=2)
    assert len(to_folder.files()) == 2


@pytest.mark.parametrize("to", ["folder", "s3", "anaconda"], indirect=True)
def test_promote_moves_one_version_of_both_kinds(to, tmp_path):
    moved = [conda_package(tmp_path, version="1.10"), wheel(tmp_path, version="1.10+cu126")]
    stays = conda_package(tmp_path, version="1.9")
    to("upload", "--label", "rc", *moved, stays)
    assert [file["version"] for file in to.json("list", "--label", "rc")] == ["1.9", "1.10", "1.10+cu126"]
    assert len(to.json("promote", "--from-label", "rc", "--dry-run", "demo=1.10")) == 2
    assert to.names("main") == []

    to("promote", "--from-label", "rc", "--to-label", "main", "demo/1.10")
    assert (to.names("main"), to.names("rc")) == (sorted(file.name for file in moved), [stays.name])
    to.check_indexes()
    assert "demo/7" in to("promote", "--from-label", "rc", "demo/7", status=2).stderr


def test_promote_never_overwrites(to_folder, tmp_path):
    to_folder("upload", conda_package(tmp_path / "old", text=b"old"))
    to_folder("upload", "--label", "rc", conda_package(tmp_path))
    before = to_folder.files()
    assert "already has another" in to_folder("promote", "--from-label", "rc", "demo", status=1).stderr
    assert to_folder.files() == before


def test_promoting_to_a_link_to_the_same_label_loses_nothing(to_folder, tmp_path):
    file = conda_package(tmp_path)
    to_folder("upload", "--label", "rc", file)
    (to_folder.path / "label/latest").symlink_to("rc")
    to_folder("promote", "--from-label", "rc", "--to-label", "latest", "demo", status=1)
    assert to_folder.names("rc") == [file.name]


def test_pruning_makes_room_for_a_file_that_a_full_quota_kept_from_coming_back(to_anaconda, tmp_path):
    old = conda_package(tmp_path / "old", "app", text=b"old")
    to_anaconda("upload", old, *nightlies(tmp_path, [1, 2], text=os.urandom(10_000)))
    to_anaconda.site.quota = 15_000
    assert "kept as" in to_anaconda("upload", "--force", conda_package(tmp_path, "app"), status=1).stderr
    to_anaconda("prune", "--keep", "1")
    assert to_anaconda.files()["main", old.name] == old.read_bytes()
