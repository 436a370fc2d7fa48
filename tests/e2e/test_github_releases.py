"""GitHub Releases, with an index on Pages, against a stand-in that gh also works against."""

import urllib.parse

import pytest
from github_stand_in import REPOSITORY, TOKEN
from harness import PEERS, run
from installers import conda_files, wheel_files
from loopback import Server
from made_packages import conda_package, wheel

pytest_plugins = ["channel_servers", "destinations"]


def tags(to):
    return {release["tag_name"]: release["draft"] for release in to.site.releases.values()}


def at_tag(to, tag):
    to.to = f"github:{REPOSITORY}@{tag}"


@pytest.fixture
def gh(to_github, tmp_path):
    """gh speaks plain HTTP to this one host name, and all its requests go to the stand-in as a proxy."""

    def answer(request):
        request.target = urllib.parse.urlsplit(request.target)._replace(scheme="", netloc="").geturl()
        if request.path.startswith("/storage/"):
            return to_github.site.web(request)
        is_upload = request.method == "POST" and request.path.endswith("/assets")
        return (to_github.site.uploads if is_upload else to_github.site.api)(request)

    with Server(answer) as proxy:
        env = {"HOME": str(tmp_path), "GH_HOST": "github.localhost", "GH_TOKEN": TOKEN, "GH_REPO": REPOSITORY}
        env |= {"HTTP_PROXY": proxy.url, "HTTPS_PROXY": proxy.url, "GH_NO_UPDATE_NOTIFIER": "1", "DO_NOT_TRACK": "1"}

        def command(*arguments):
            site = to_github.site
            urls = site.api_url, site.uploads_url
            site.api_url, site.uploads_url = "http://api.github.localhost", "http://uploads.github.localhost"
            try:
                return run(PEERS / "gh", "release", *arguments, env=env, cwd=tmp_path)
            finally:
                site.api_url, site.uploads_url = urls

        yield command


@pytest.mark.parametrize("tool", ["pip", "uv"])
def test_wheels_install_through_the_index(to_github, tmp_path, tool):
    app = wheel(tmp_path, "app", "1.0+cu126", text=b"for 12.6", fields="Requires-Dist: base\n")
    to_github("upload", app, wheel(tmp_path, "app", "1.0+cu130"))
    at_tag(to_github, "v1.0")
    to_github("upload", wheel(tmp_path, "base", text=b"the base"))
    assert tags(to_github) == {"main-wheels": False, "v1.0": False}
    installed = wheel_files(tool, tmp_path, "--index-url", f"{to_github.url}/wheels/cu126/", "app")
    assert installed == {"app": b"for 12.6", "base": b"the base"}


def test_gh_and_pkgbuild_share_a_release(to_github, gh, tmp_path):
    theirs, ours = wheel(tmp_path, "theirs", "1.0+cu126"), wheel(tmp_path, "ours", "1.0+cu126")
    gh("create", "v1.0", "--draft", "--notes", "Our notes")
    gh("upload", "v1.0", theirs)
    at_tag(to_github, "v1.0")
    assert "is a draft" in to_github("upload", ours).stderr
    assert tags(to_github) == {"v1.0": True} and b".whl" not in to_github.objects()["wheels/index.html"]

    gh("edit", "v1.0", "--draft=false")
    to_github.publisher("index", to_github.to)
    assert to_github.names() == [ours.name, theirs.name]
    to_github.check_indexes()
    assert to_github.json("upload", theirs)[0]["outcome"] == "unchanged"
    gh("download", "v1.0", "--pattern", "ours*", "--dir", "got")
    assert (tmp_path / "got" / ours.name).read_bytes() == ours.read_bytes()


def test_a_file_that_is_promoted_into_a_draft_keeps_its_label_until_that_is_published(to_github, gh, tmp_path):
    file = wheel(tmp_path)
    to_github("upload", "--label", "rc", file)
    gh("create", "v1.0", "--draft", "--notes", "Our notes")
    at_tag(to_github, "v1.0")
    assert "so it stays under rc too" in to_github("promote", "--from-label", "rc", "demo", status=1).stderr
    assert list(to_github.files()) == [("rc", file.name)]

    gh("edit", "v1.0", "--draft=false")
    to_github("promote", "--from-label", "rc", "demo")
    assert list(to_github.files()) == [("main", file.name)]


def test_a_label_rolls_on_in_one_release_through_many_pages(to_github, tmp_path):
    to_github.site.page_size = 7
    files = [wheel(tmp_path, version=f"1.0.dev{night}") for night in range(33)]
    to_github("upload", "--label", "nightly", *files[:-1])
    to_github("upload", "--label", "nightly", files[-1])
    to_github("prune", "--label", "nightly", "--keep", "2")
    assert tags(to_github) == {"nightly-wheels": False}
    assert to_github.names("nightly") == [file.name for file in files[-2:]]
    to_github.check_indexes()


def test_immutable_nightlies_get_a_release_each_and_are_pruned_whole(to_github, tmp_path):
    to_github.site.immutable = True
    nights = [[wheel(tmp_path, version=f"1.0.dev{night}+cpu")] for night in range(4)]
    nights[0].append(wheel(tmp_path, version="1.0.dev0+cu126"))
    for files in nights:
        to_github("upload", *files)
        to_github("prune", "--keep", "1")
    # The first release holds the last CUDA build.
    assert to_github.names() == sorted(file.name for file in nights[0] + nights[-1])
    assert len(tags(to_github)) == 2
    to_github.check_indexes()


def test_an_immutable_release_is_published_only_when_it_is_whole(to_github, tmp_path):
    to_github.site.immutable = True
    at_tag(to_github, "v1.0")
    files = [wheel(tmp_path, "base"), wheel(tmp_path, "app", fields="Requires-Dist: base\n"), conda_package(tmp_path)]
    uploads = to_github.site.uploads
    to_github.site.uploads = lambda request: (403, {}) if "name=app" in request.target else uploads(request)
    to_github("upload", *files, status=1)
    assert tags(to_github) == {"v1.0": True}

    to_github.site.uploads = uploads
    to_github("upload", *files)
    assert tags(to_github) == {"v1.0": False} and len(to_github.names()) == 3
    to_github.check_indexes()
    assert "immutable" in to_github("upload", wheel(tmp_path, "late"), status=1).stderr
    assert "immutable" in to_github("upload", "--force", wheel(tmp_path, "base", text=b"other"), status=1).stderr


def test_the_conda_packages_of_a_subdir_stay_in_one_release(to_github, tmp_path):
    at_tag(to_github, "v1.0")
    to_github("upload", conda_package(tmp_path, version="1.0"))
    at_tag(to_github, "v2.0")
    second = conda_package(tmp_path, version="2.0", text=b"second")
    assert "--label" in to_github("upload", second, status=1).stderr
    to_github("upload", "--label", "v2.0", second)
    assert conda_files("micromamba", tmp_path, f"{to_github.url}/label/v2.0", "demo") == {"demo": b"second"}


def test_a_failed_upload_that_stays_listed_is_not_indexed_and_does_not_block_its_name(to_github, tmp_path):
    file = wheel(tmp_path)
    to_github("upload", file)
    (asset,) = to_github.site.assets.values()
    asset["state"] = "starter"
    assert to_github.json("list") == []
    assert to_github.json("upload", file)[0]["outcome"] == "uploaded"
    assert to_github.files() == {("main", file.name): file.read_bytes()}


def test_an_asset_without_a_digest_is_compared_by_its_bytes(to_github, tmp_path):
    to_github.site.tells_digests = False
    to_github("upload", wheel(tmp_path))
    assert to_github.json("upload", wheel(tmp_path))[0]["outcome"] == "unchanged"
    assert to_github.json("upload", wheel(tmp_path, text=b"two"), status=1)[0]["outcome"] == "failed"


def test_a_rate_limit_is_waited_for(to_github, tmp_path):
    limits, uploads = [(403, {"message": "secondary rate limit"}, {"Retry-After": "0"})], to_github.site.uploads
    to_github.site.uploads = lambda request: limits.pop() if limits else uploads(request)
    to_github("upload", wheel(tmp_path))
    assert not limits and len(to_github.names()) == 1


def test_a_name_that_github_would_change_is_refused_before_any_request(to_github, tmp_path):
    assert "rename" in to_github("upload", conda_package(tmp_path, version="1!2.0"), status=1).stderr
    assert to_github.faults.methods == []


def test_a_site_on_the_branch_is_left_alone(to_github, tmp_path):
    site = to_github.site
    tree = site.create_tree(None, {"tree": [{"path": "index.html", "content": "Our manual"}]})[1]["sha"]
    site.branches["gh-pages"] = site.create_commit(None, {"tree": tree, "parents": []})[1]["sha"]
    to_github("upload", wheel(tmp_path))
    assert site.site()["index.html"] == b"Our manual" and ".nojekyll" not in site.site()
    to_github.check_indexes()


def meanwhile(site, host, is_due, change):
    """Another publisher makes `change` just before the first request to `host` that `is_due`."""
    answer, changes = getattr(site, host), [change]

    def disturbed(request):
        if changes and is_due(request):
            changes.pop()()
        return answer(request)

    setattr(site, host, disturbed)
    return changes


def rival_draft(site):
    """A second draft of the first release's tag, which its publisher is about to give up."""
    first = next(iter(site.releases.values()))
    return site.create_release(None, {"tag_name": first["tag_name"], "body": first["body"], "draft": True})[1]["id"]


def test_a_draft_that_is_deleted_before_its_assets_are_listed_is_passed_over(to_github, tmp_path):
    site, files = to_github.site, [wheel(tmp_path, "first"), wheel(tmp_path, "second")]
    to_github("upload", files[0])
    draft = rival_draft(site)
    due = meanwhile(site, "api", lambda it: it.path.endswith(f"/{draft}/assets"), lambda: site.releases.pop(draft))
    to_github("upload", files[1])
    assert not due and to_github.names() == [file.name for file in files]
    to_github.check_indexes()


@pytest.mark.parametrize("fate", ["deleted", "made immutable"])
def test_a_file_whose_release_is_closed_under_it_goes_to_another(to_github, tmp_path, fate):
    site, file = to_github.site, wheel(tmp_path)

    def close():
        (release,) = site.releases.values()
        release |= {"draft": False, "immutable": True}
        if fate == "deleted":
            site.releases.clear()

    due = meanwhile(site, "uploads", lambda request: True, close)
    to_github("upload", file)
    assert not due and to_github.files() == {("main", file.name): file.read_bytes()}
    to_github.check_indexes()


def test_an_asset_that_is_deleted_between_two_pages_hides_no_other(to_github, tmp_path):
    site, files = to_github.site, [wheel(tmp_path, f"demo{number}") for number in range(5)]
    to_github("upload", *files)
    site.page_size, first = 3, min(site.assets)
    left = sorted(asset["name"] for asset in site.assets.values() if asset["id"] != first)
    due = meanwhile(site, "api", lambda request: "page=2" in request.target, lambda: site.assets.pop(first))
    to_github.publisher("index", to_github.to)
    assert not due and to_github.names() == left
    to_github.check_indexes()


def test_a_rivals_upload_that_ends_after_it_was_listed_is_not_taken_for_a_failed_one(to_github, tmp_path):
    site, theirs = to_github.site, wheel(tmp_path / "theirs", text=b"theirs")
    to_github("upload", theirs)
    (asset,) = site.assets.values()
    asset["state"] = "starter"
    due = meanwhile(site, "api", lambda request: "/assets/" in request.path, lambda: asset.update(state="uploaded"))
    assert "already has another file" in to_github("upload", wheel(tmp_path), status=1).stderr
    assert not due and to_github.files() == {("main", theirs.name): theirs.read_bytes()}


def test_a_rivals_file_that_arrives_while_the_release_is_created_stays(to_github, tmp_path):
    site, theirs = to_github.site, wheel(tmp_path / "theirs", text=b"theirs")
    to_github("upload", theirs)
    releases, site.releases = site.releases, {}
    assets, site.assets = site.assets, {}

    def arrive():
        site.releases, site.assets = releases, assets

    due = meanwhile(site, "api", lambda request: request.method == "POST", arrive)
    assert "already has another file" in to_github("upload", wheel(tmp_path), status=1).stderr
    assert not due and to_github.files() == {("main", theirs.name): theirs.read_bytes()}
