import json
import os
import urllib.parse

import pytest
from anaconda_stand_in import OWNER, TOKEN
from harness import PEERS, run, write_files
from loopback import NOWHERE
from made_packages import conda_package, wheel

pytest_plugins = ["channel_servers", "destinations"]


def client(to, *arguments):
    """The real anaconda-client. Whatever it would send beyond the stand-in meets a closed port."""
    home = to.publisher.folder / "client"
    write_files(home, {".continuum/anaconda-client/config.yaml": f"url: {to.api.url}"})
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "ANACONDA_API_TOKEN": TOKEN, "no_proxy": "127.0.0.1"}
    env |= {"https_proxy": NOWHERE, "http_proxy": NOWHERE, "ANACONDA_CLIENT_FORCE_STANDALONE": "1"}
    return run(PEERS / "anaconda", *arguments, env=env)


def take_changes(to):
    """The requests that changed something since the last call, to the API and to the storage, sorted."""
    headers = ["Authorization", "Content-Type", "Accept", "x-binstar-api-version"]
    api = [
        (request.method, request.target, [request.headers[name] for name in headers], json.loads(request.body or "0"))
        for request in to.api.requests
        if request.method not in ("GET", "HEAD")
    ]
    storage = [(request.headers["Authorization"], request.form()) for request in to.storage.requests if request.body]
    to.api.requests.clear()
    to.storage.requests.clear()
    return sorted(api, key=lambda request: request[:2]), sorted(storage)


def test_anaconda_client_and_pkgbuild_send_the_same_requests(to_anaconda, publisher, tmp_path):
    depends = ["zlib", "python >=3.11,<3.12.0a0", "cuda-version 12.6.*", "python_abi 3.11.* *_cp311"]
    requires = ["rich", "numpy>=2", 'pytest>=8; extra == "test"', 'tomli>=2; python_version < "3.11"']
    files = [
        conda_package(tmp_path, "one", "1.0+cu126", depends=depends),
        conda_package(tmp_path, "two", ending=".conda", subdir="noarch", arch=None, platform=None, noarch="generic"),
        wheel(tmp_path, "three", "1.0+cu126", fields="".join(f"Requires-Dist: {line}\n" for line in requires)),
    ]
    line = ["upload", "--force", "--private", "--label", "main", "--label", "rc"]
    client(to_anaconda, *line, *files)
    theirs, their_files = take_changes(to_anaconda), to_anaconda.files()

    to_anaconda.renew()
    publisher(*line, *files)
    ours = take_changes(to_anaconda)
    assert len(theirs[0]) == 12
    for our_request, their_request in zip(ours[0] + ours[1], theirs[0] + theirs[1]):
        assert our_request == their_request
    assert ours == theirs and to_anaconda.files() == their_files


def test_each_tool_works_on_what_the_other_uploaded(to_anaconda, tmp_path):
    old, new = conda_package(tmp_path / "old", text=b"old"), conda_package(tmp_path)
    client(to_anaconda, "upload", "--label", "rc", old)
    to_anaconda("upload", "--force", "--label", "rc", new)
    take_changes(to_anaconda)

    client(to_anaconda, "move", "--from-label", "rc", "--to-label", "main", f"{OWNER}/demo/1.0/linux-64/{new.name}")
    theirs = take_changes(to_anaconda)
    assert to_anaconda.files() == {("main", new.name): new.read_bytes()}
    to_anaconda("promote", "--to-label", "rc", "demo")
    take_changes(to_anaconda)
    to_anaconda("promote", "--from-label", "rc", "--to-label", "main", "demo/1.0")
    assert take_changes(to_anaconda) == theirs


def test_a_failed_replacement_of_the_last_file_restores_it_with_its_labels_and_privacy(to_anaconda, tmp_path):
    old = conda_package(tmp_path / "old", text=b"old")
    to_anaconda("upload", "--private", "--label", "main", "--label", "rc", old)
    before, (record,) = to_anaconda.files(), to_anaconda.site.records()
    to_anaconda.site.quota = 10_000

    failed = to_anaconda("upload", "--force", conda_package(tmp_path, text=os.urandom(20_000)), status=1)
    assert to_anaconda.files() == before
    assert to_anaconda.site.records()[0]["attrs"] == record["attrs"]
    assert to_anaconda.site.packages["demo"]["public"] is False
    assert to_anaconda.site.packages["demo"]["summary"] == "A demonstration"
    assert "Put the old" in failed.stderr
    assert list((tmp_path / "home").rglob("package")) == []


def test_a_replacement_keeps_other_labels_and_privacy(to_anaconda, tmp_path):
    to_anaconda("upload", "--private", "--label", "rc", conda_package(tmp_path / "old", text=b"old"))
    new = conda_package(tmp_path)
    to_anaconda("upload", "--force", new)
    assert to_anaconda.files() == {("main", new.name): new.read_bytes(), ("rc", new.name): new.read_bytes()}
    assert to_anaconda.site.packages["demo"]["public"] is False


def test_nothing_is_deleted_while_the_copy_of_the_old_file_is_damaged(to_anaconda, tmp_path):
    to_anaconda("upload", conda_package(tmp_path / "old", text=b"old"))
    to_anaconda.storage.answer = lambda request: (200, b"something else")
    assert "damaged" in to_anaconda("upload", "--force", conda_package(tmp_path), status=1).stderr
    assert "DELETE" not in [request.method for request in to_anaconda.api.requests]


def test_a_full_quota_is_not_retried_and_names_prune(to_anaconda, tmp_path):
    to_anaconda.site.quota = 1
    message = to_anaconda("upload", conda_package(tmp_path), status=1).stderr
    assert "quota" in message and "pkgbuild prune" in message and "Storage requirements exceeded" in message
    assert len(to_anaconda.storage.requests) == 1


@pytest.mark.parametrize("status", [401, 403, 413])
def test_a_refusal_is_not_retried_and_shows_no_token(to_anaconda, tmp_path, status):
    to_anaconda.storage.answer = lambda request: (status, b"<Error><Message>No, thanks</Message></Error>")
    done = to_anaconda("upload", conda_package(tmp_path), status=1)
    assert f"{status} " in done.stderr and "No, thanks" in done.stderr and TOKEN not in done.stdout + done.stderr
    assert len(to_anaconda.storage.requests) == 1


def test_a_commit_whose_reply_is_lost_is_confirmed_by_checksum_on_a_new_connection(to_anaconda, tmp_path):
    def lose_reply(request):
        reply = to_anaconda.site.api(request)
        return (200, b"{", {"Content-Length": 100}) if request.path.startswith("/commit") else reply

    to_anaconda.api.answer = lose_reply
    assert to_anaconda.json("upload", conda_package(tmp_path))[0]["outcome"] == "uploaded"
    requests = to_anaconda.api.requests
    (commit,) = [number for number, request in enumerate(requests) if request.path.startswith("/commit")]
    assert requests[commit + 1].path.startswith("/dist")
    assert requests[commit + 1].client_port != requests[commit].client_port
    assert len(to_anaconda.storage.requests) == 1


def test_bytes_that_the_server_damaged_are_a_failure(to_anaconda, tmp_path):
    def damage(request):
        reply = to_anaconda.site.storage(request)
        to_anaconda.site.blobs[dict(request.form())["key"].decode()] += b"!"
        return reply

    to_anaconda.storage.answer = damage
    assert "another checksum" in to_anaconda("upload", conda_package(tmp_path), status=1).stderr


def test_an_old_record_without_sha256_is_compared_by_md5(to_anaconda, tmp_path):
    file = conda_package(tmp_path)
    to_anaconda("upload", file)
    to_anaconda.site.records()[0]["sha256"] = "None"
    assert to_anaconda.json("upload", file)[0]["outcome"] == "unchanged"
    to_anaconda("upload", conda_package(tmp_path / "other", text=b"other"), status=1)


@pytest.mark.parametrize("folder", [".config/binstar", ".continuum/anaconda-client/tokens"])
def test_the_clients_own_address_and_token_files_are_read(to_anaconda, publisher, tmp_path, folder):
    del publisher.env["ANACONDA_API_URL"], publisher.env["ANACONDA_API_TOKEN"]
    url = to_anaconda.api.url
    config = f"url: {NOWHERE}\nsites:\n  ours:\n    url: {url}\n"
    token_file = f"{folder}/{urllib.parse.quote_plus(url)}.token"
    write_files(tmp_path / "home", {".continuum/anaconda-client/config.yaml": config, token_file: TOKEN + "\r\n"})
    assert publisher.json("upload", "--site", "ours", conda_package(tmp_path))[0]["destination"] == f"anaconda:{OWNER}"


def test_tokens_count_in_the_clients_order(to_anaconda):
    assert "401" in to_anaconda("list", env={"BINSTAR_API_TOKEN": "wrong"}, status=1).stderr
    to_anaconda("list", "--token", TOKEN, env={"BINSTAR_API_TOKEN": "wrong"})
