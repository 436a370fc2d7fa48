"""The index roots that pip is given, and the front page that tells which."""

import html
import re
import shlex

import pytest
from harness import run
from installers import conda_files, wheel_files
from made_packages import conda_package, wheel

pytest_plugins = ["channel_servers", "destinations"]


def offered(folder, root):
    pages = folder.glob(f"{root}/*/index.html")
    return {name for page in pages for name in re.findall(r">([\w.+-]+?)-py3-none-any.whl<", page.read_text())}


def test_no_root_offers_a_wheel_for_another_toolkit(pkgbuild, tmp_path):
    spellings = {
        "cu118": ["cu118", "pt20cu118", "cuda11.8", "cu11.8", "torch2.1cuda118", "g1a2b3c4.cu118", "cuda.11.8.0"],
        "cu121": ["cu121torch2.1", "pt21cu121", "cuda12.1", "cuda12.1.1"],
        "rocm5.7": ["rocm5.7", "pt21rocm5.7"],
        "cpu": ["cpu", "pt20cpu"],
    }
    names = {
        root: {
            wheel(tmp_path, f"p{root[-2]}{n}".replace(".", ""), f"1+{local}").name[:-17] for n, local in enumerate(all)
        }
        for root, all in spellings.items()
    }
    wheel(tmp_path, "plain", "1+mcu328.g1a2b3c4")
    pkgbuild("index", ".")
    assert {root: offered(tmp_path, root) - {"plain-1+mcu328.g1a2b3c4"} for root in names} == names
    assert all(len(offered(tmp_path, root)) == len(names[root]) + 1 for root in names)
    assert "p11-1+pt20cu118" in offered(tmp_path, "simple"), "the address that it has always had"


def test_a_root_for_a_torch_offers_only_what_leaves_that_torch_alone(pkgbuild, tmp_path):
    for name, version, requirement in [
        ("ours", "1+cu126.torch2.7.1", "torch==2.7.1"),
        ("ours", "2+cu126.torch2.9.0", "torch==2.9.0"),
        ("ours", "1+cu130.torch2.9.0", "torch (==2.9.0+cu130)"),
        ("series", "1+cu126", "torch==2.7.*"),
        ("scatter", "1+pt29cu126", "torch"),
        ("stable", "1+cu126", "torch>=2.8"),
        ("pure", "1", "torch<2.9"),
        ("optional", "1", "torch==2.1; extra == 'old'"),
    ]:
        wheel(tmp_path, name, version, fields=f"Requires-Dist: {requirement}\n")
    pkgbuild("index", ".")
    assert offered(tmp_path, "cu126-torch2.7.1") == {
        "ours-1+cu126.torch2.7.1",
        "series-1+cu126",
        "pure-1",
        "optional-1",
    }
    newer = {"ours-2+cu126.torch2.9.0", "scatter-1+pt29cu126", "stable-1+cu126", "optional-1"}
    assert offered(tmp_path, "cu126-torch2.9.0") == newer
    assert offered(tmp_path, "cu130-torch2.9.0") == {"ours-1+cu130.torch2.9.0", "optional-1"}

    next(tmp_path.glob("ours-1+cu130*.whl")).unlink()
    pkgbuild("index", ".")
    assert not list(tmp_path.glob("cu130*"))


@pytest.fixture
def packages(tmp_path):
    files = []
    for local, torch in ("cu126", "2.7.1"), ("cu126", "2.9.0"), ("cu130", "2.9.0"), ("cpu", "2.9.0"):
        fields = f"Requires-Dist: torch=={torch}\nRequires-Python: >=3.10\n"
        files.append(wheel(tmp_path, "ops", f"1.0+{local}.torch{torch}", text=local.encode(), fields=fields))
    for build, depends, constrains in [
        ("cuda126_0", ["__cuda >=12.0"], ["__cuda_arch >=7.0,<10.0"]),
        ("cuda130_0", ["__cuda >=13.0"], ["__cuda_arch >=7.5"]),
        ("cpu_0", [], ["python </script><b>"]),
    ]:
        name = "odd" if "<b>" in constrains[0] else "lib"
        files.append(conda_package(tmp_path, name, build=build, depends=depends, constrains=constrains))
    return [*files, conda_package(tmp_path, "lib", build="cpu_0", text=b"cpu")]


def test_the_page_names_packages_and_commands_without_a_script(pkgbuild, packages, tmp_path):
    pkgbuild("upload", "--to", "./channel", *packages)
    page = (tmp_path / "channel/index.html").read_text()
    assert "<h2>ops</h2>\n<p>1.0 · CPU, CUDA 12.6, CUDA 13.0 · noarch</p>" in page
    assert "pip install --extra-index-url CHANNEL/wheels/cu126-torch2.7.1/ ops" in page
    assert "conda install -c CHANNEL lib" in page and "<b>" not in page and str(tmp_path) not in page


def test_a_wheel_for_32_bits_is_not_offered_for_64(pkgbuild, tmp_path):
    pkgbuild("upload", "--to", "./channel", wheel(tmp_path, "ops", tag="py3-none-win32"))
    page = (tmp_path / "channel/index.html").read_text()
    assert '"platform":"win-32"' in page and '"platform":"win-64"' not in page


def test_the_page_of_a_label_stops_offering_what_has_left_it(pkgbuild, tmp_path):
    pkgbuild("upload", "--to", "./channel", "--label", "rc", conda_package(tmp_path, "lib"), wheel(tmp_path, "ops"))
    pkgbuild("promote", "--to", "./channel", "--from-label", "rc", "--to-label", "main", "lib")
    assert re.findall("<h2>(lib|ops)</h2>", (tmp_path / "channel/label/rc/index.html").read_text()) == ["ops"]


def commands_in_chromium(url, folder, **machine):
    options = ["--headless", "--no-sandbox", f"--user-data-dir={folder}/profile", "--disable-background-networking"]
    options.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    choice = "&".join(f"{key}={value}" for key, value in machine.items())
    document = run("chromium", *options, "--dump-dom", f"{url}/index.html#{choice}").stdout
    sections = re.findall(r'<section data-name="(\w+)">.*?<div class="answer">(.*?)</div>', document, re.DOTALL)
    first = {name: re.search("<pre>(.*?)</pre>|(no build.*?)</p>", answer) for name, answer in sections}
    return {name: html.unescape(found[1] or found[2]) for name, found in first.items()}


def test_the_commands_that_chromium_shows_install_the_right_builds(pkgbuild, packages, tmp_path):
    pkgbuild("upload", "--to", "./channel", *packages)
    url = (tmp_path / "channel").as_uri()

    shown = commands_in_chromium(url, tmp_path, gpu="sm_90", driver="12.8", python="3.12", torch="2.7.1")
    assert shown["lib"] == f"conda install -c {url} lib==1.0=cuda126_0"
    arguments = shlex.split(shown["ops"])[2:]
    assert arguments == ["--extra-index-url", f"{url}/wheels/cu126-torch2.7.1/", "ops==1.0+cu126.torch2.7.1"]
    assert wheel_files("pip", tmp_path, "--no-deps", "--index-url", *arguments[1:]) == {"ops": b"cu126"}

    shown = commands_in_chromium(url, tmp_path, gpu="sm_100", driver="12.8", python="3.9")
    assert shown["ops"] == "no build for this Python."
    assert conda_files("micromamba", tmp_path, *shlex.split(shown["lib"])[3:]) == {"lib": b"cpu"}


@pytest.mark.slow
def test_the_page_works_from_s3(to_s3, packages, tmp_path):
    to_s3("upload", *packages)
    for gpu, toolkit in {"sm_70": "126", "sm_120": "130"}.items():
        shown = commands_in_chromium(to_s3.url, tmp_path, gpu=gpu, driver="13.1", torch="2.9")
        assert shown["lib"] == f"conda install -c {to_s3.url} lib==1.0=cuda{toolkit}_0"
        assert shown["ops"].endswith(f"{to_s3.url}/wheels/cu{toolkit}-torch2.9.0/ ops==1.0+cu{toolkit}.torch2.9.0")
